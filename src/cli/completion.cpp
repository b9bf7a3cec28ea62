#include "cli/completion.hpp"

#include <fmt/format.h>

#include <array>

#include "cli/values.hpp"
#include "os/error.hpp"

namespace caseprof::cli {
namespace {

enum class ValueKind : std::uint8_t { none, text, path, choice, list };

ValueKind value_kind(const OptionSpec& spec) {
  const std::string_view name = spec.value_name;
  if (name.empty()) return ValueKind::none;
  if (spec.choices != nullptr) return name == "LIST" ? ValueKind::list : ValueKind::choice;
  return name == "DIR" || name == "FILE" || name == several_paths ? ValueKind::path : ValueKind::text;
}

std::string choices_of(const OptionSpec& spec) {
  return spec.choices != nullptr ? join(spec.choices(), " ") : "";
}

std::vector<std::string> flags_of(const OptionSpec& spec) {
  std::vector<std::string> flags{fmt::format("--{}", spec.name)};
  if (spec.letter != 0) flags.push_back({'-', spec.letter});
  return flags;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

// It needs nothing of the bash-completion package. Bash makes a word of the = in --option=value.
constexpr std::string_view bash_completer = R"sh(
_caseprof() {
  local word=$2 command=${COMP_WORDS[1]} index=2 options operands_end_options kind choices
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W "$_caseprof_commands --help --version" -- "$word")
    return
  fi
  _caseprof_command "$command"
  while ((index < COMP_CWORD)); do
    case ${COMP_WORDS[index]} in
      --) options= && break ;;
      -*) _caseprof_value "${COMP_WORDS[index]}" ;;
      *) [[ $operands_end_options ]] && options= && break ;;
    esac
    ((index++))
    if [[ ${COMP_WORDS[index]} == = ]]; then
      ((index++))
      kind=${kind:-text}
    fi
    if [[ $kind ]]; then
      while [[ ${COMP_WORDS[index + 1]-} == [:=]* ]]; do ((index += 2)); done
      ((index++ >= COMP_CWORD)) || kind=
    fi
  done
  case $kind in
    choice) mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word") ;;
    list) mapfile -t COMPREPLY < <(compgen -W "$choices" -P "${word%"${word##*,}"}" -- "${word##*,}") ;;
    path) compopt -o default ;;
    '')
      if [[ $options && $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
      else
        compopt -o default
      fi
      ;;
  esac
}
complete -F _caseprof caseprof
)sh";

std::string bash_script(std::span<const Command> commands) {
  std::vector<std::string> names;
  std::string script = "# shellcheck shell=bash\n_caseprof_command() {\n  case $1 in\n";
  for (const Command& command : commands) {
    names.emplace_back(command.name);
    std::string options = "--help";
    for (const OptionSpec& spec : option_specs()) {
      if (command.has(spec)) options += fmt::format(" --{}", spec.name);
    }
    script += fmt::format("    {}) options='{}' operands_end_options='{}' ;;\n", command.name, options,
                          command.options_end == OptionsEnd::at_first_operand ? "yes" : "");
  }
  script += "  esac\n}\n\n_caseprof_value() {\n  case $1 in\n";
  for (const OptionSpec& spec : option_specs()) {
    constexpr std::array kind_names{"", "text", "path", "choice", "list"};
    script += fmt::format("    {}) kind='{}' choices='{}' ;;\n", join(flags_of(spec), " | "),
                          kind_names.at(static_cast<std::size_t>(value_kind(spec))), choices_of(spec));
  }
  return script + fmt::format("  esac\n}}\n\n_caseprof_commands='{}'\n{}", join(names, " "), bash_completer);
}

std::string zsh_word(std::string_view text) { return '"' + with_backslashes(text, "\"\\$`") + '"'; }

// In the notation of _arguments.
std::string zsh_option(const OptionSpec& spec, const std::string& flag) {
  const std::string help = with_backslashes(spec.help(), "[]:\\");
  const ValueKind kind = value_kind(spec);
  if (kind == ValueKind::none) return fmt::format("{}[{}]", flag, help);
  std::string action = kind == ValueKind::path ? "_files" : " ";
  if (kind == ValueKind::choice) action = fmt::format("({})", choices_of(spec));
  if (kind == ValueKind::list) action = fmt::format("_sequence compadd - {}", choices_of(spec));
  return fmt::format("{}{}{}[{}]:{}:{}", spec.value_name == one_per_line ? "*" : "", flag,
                     flag.starts_with("--") ? '=' : '+', help, spec.value_name, action);
}

std::string zsh_script(std::span<const Command> commands) {
  std::string script = "#compdef caseprof\nif ((CURRENT == 2)); then\n  local -a described=(\n";
  for (const Command& command : commands)
    script += fmt::format("    {}\n", zsh_word(fmt::format("{}:{}", command.name, command.summary)));
  script += "  )\n  _describe command described\n  return\nfi\n";
  script += "shift words\n((CURRENT--))\ncase $words[1] in\n";
  for (const Command& command : commands) {
    script += fmt::format("  {})\n    _arguments -S '--help[show the options]' \\\n", command.name);
    for (const OptionSpec& spec : option_specs()) {
      if (!command.has(spec)) continue;
      for (const std::string& flag : flags_of(spec))
        script += fmt::format("      {} \\\n", zsh_word(zsh_option(spec, flag)));
    }
    const bool runs_operands = command.options_end == OptionsEnd::at_first_operand;
    script += runs_operands ? "      '(-)1:program:_files' '*:argument:_files'\n" : "      '*:path:_files'\n";
    script += "    ;;\n";
  }
  return script + "esac\n";
}

std::string fish_word(std::string_view text) { return '\'' + with_backslashes(text, "'\\") + '\''; }

std::string fish_value(const OptionSpec& spec) {
  switch (value_kind(spec)) {
    case ValueKind::none:
      return "";
    case ValueKind::path:
      return " -r";
    case ValueKind::list:
      return fmt::format(" -x -a '(__fish_append , {})'", choices_of(spec));
    default:
      return fmt::format(" -x -a '{}'", choices_of(spec));
  }
}

std::string fish_script(std::span<const Command> commands) {
  std::string script =
      "function __caseprof_is\n    test \"$argv\" = (commandline -opc)[2] 2>/dev/null\nend\n";
  for (const Command& command : commands) {
    script += fmt::format("complete -c caseprof -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                          fish_word(command.summary));
    const std::string start = fmt::format("complete -c caseprof -n '__caseprof_is {}'", command.name);
    script += start + " -l help -d 'show the options'\n";
    for (const OptionSpec& spec : option_specs()) {
      if (!command.has(spec)) continue;
      const std::string letter = spec.letter != 0 ? fmt::format(" -s {}", spec.letter) : "";
      script += fmt::format("{}{} -l {}{} -d {}\n", start, letter, spec.name, fish_value(spec),
                            fish_word(spec.help()));
    }
  }
  return script;
}

}  // namespace

std::string completion_script(std::string_view shell, std::span<const Command> commands) {
  if (shell == "bash") return bash_script(commands);
  if (shell == "zsh") return zsh_script(commands);
  if (shell == "fish") return fish_script(commands);
  throw os::Error(fmt::format("--completion is '{}', but must be one of bash, zsh, fish.", shell));
}

}  // namespace caseprof::cli
