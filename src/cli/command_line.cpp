#include "cli/command_line.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>

#include "os/error.hpp"

namespace caseprof::cli {
namespace {

// getopt_long returns this plus the option's index for a long option.
constexpr int first_long_code = 256;
// And this for an operand, if its letters start with a dash.
constexpr int operand_code = 1;

struct GetoptTables {
  explicit GetoptTables(const Command& command)
      : letters(command.options_end == OptionsEnd::at_separator ? "-:h" : "+:h") {
    int code = first_long_code;
    for (const OptionSpec& spec : option_specs()) {
      const bool is_switch = spec.value_name.empty();
      if (command.has(spec)) {
        names.push_back({spec.name.data(), is_switch ? optional_argument : required_argument, nullptr, code});
        if (spec.letter != 0) letters += std::string(1, spec.letter) + (is_switch ? "" : ":");
      }
      ++code;
    }
    names.push_back({"help", no_argument, nullptr, 'h'});
    names.push_back({});
  }

  std::string letters;
  std::vector<option> names;
};

const OptionSpec& spec_of(int code) {
  if (code >= first_long_code) return option_specs()[code - first_long_code];
  return *std::ranges::find(option_specs(), code, &OptionSpec::letter);
}

}  // namespace

CommandLine parse_command_line(const Command& command, std::span<char*> arguments) {
  const GetoptTables tables(command);
  const auto usage_error = [&command](const std::string& problem) {
    return os::Error(fmt::format("{}. See `caseprof {} --help`.", problem, command.name));
  };
  const int count = static_cast<int>(arguments.size());
  CommandLine line;
  Setting* takes_operands = nullptr;
  while (optind < count) {
    const std::string_view word = arguments[optind];
    const int code =
        ::getopt_long(count, arguments.data(), tables.letters.c_str(), tables.names.data(), nullptr);
    if (code == -1 && takes_operands != nullptr && word != "--") {
      takes_operands->values.emplace_back(arguments[optind++]);
      continue;
    }
    if (code == -1) break;
    if (code == operand_code) {
      line.operands.emplace_back(word);
      continue;
    }
    if (code == 'h') return {.wants_help = true};
    if (code == ':') throw usage_error(fmt::format("{} needs a value", word));
    if (code == '?' && !word.starts_with("--"))
      throw usage_error(fmt::format("unknown option '-{:c}'", optopt));
    // Abbreviations are refused, because a later option could make them ambiguous.
    const std::string_view typed = word.substr(0, word.find('=')).substr(2);
    if (code == '?' || (code >= first_long_code && typed != spec_of(code).name)) {
      throw usage_error(unknown_option_text(typed, "--", command.scope));
    }
    const std::string name(spec_of(code).name);
    Setting& setting = line.flags[name];
    setting.origin = "--" + name;
    setting.place = Place::flag;
    setting.values.emplace_back(optarg != nullptr ? optarg : "true");
    if (spec_of(code).value_name == several_paths) takes_operands = &setting;
  }
  auto& rest = command.options_end == OptionsEnd::at_separator ? line.after_separator : line.operands;
  rest.assign(arguments.begin() + optind, arguments.end());
  return line;
}

std::string help_text(const Command& command) {
  if (command.scope == Scope{})
    return fmt::format("Usage: caseprof {}\n\n{}.\n", command.name, command.summary);
  std::string text =
      fmt::format("Usage: caseprof {} {}\n\n{}.\n\nOptions:\n", command.name, command.usage, command.summary);
  for (const OptionSpec& spec : option_specs()) {
    if (!command.has(spec)) continue;
    const std::string letter = spec.letter != 0 ? fmt::format("-{},", spec.letter) : "";
    text += fmt::format("  {:3} {:22} {}\n", letter, fmt::format("--{} {}", spec.name, spec.value_name),
                        spec.help());
  }
  return text +
         "\nEvery option can also be set by CASEPROF_<OPTION> or in caseprof.toml; the flag wins, then the "
         "variable.\n";
}

}  // namespace caseprof::cli
