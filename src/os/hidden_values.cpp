#include "os/hidden_values.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "os/launchers.hpp"

namespace caseprof::os {
namespace {

using WordKind = WordRole::Kind;

// A script within a script, so often, is left out whole.
constexpr int deepest_script = 16;

// caseprof sets these in place of a framework's flags, and a rerun line needs them to run the one case.
constexpr std::array<std::string_view, 7> own_variables{
    "GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX",         "BENCHMARK_FILTER",     "BENCHMARK_LIST_TESTS",
    "BENCHMARK_MIN_TIME", "BENCHMARK_MIN_WARMUP_TIME", "BENCHMARK_REPETITIONS"};

// Assignments may follow these as they may start a command.
constexpr std::array<std::string_view, 11> shell_keywords{"!",  "{",     "if",    "then", "elif", "else",
                                                          "do", "while", "until", "time", "eval"};
constexpr std::array<std::string_view, 5> shell_declarations{"export", "declare", "typeset", "readonly",
                                                             "local"};

// The nearest name that a shell variable can have.
std::string shell_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 ? "_" + name : name;
}

bool is_shell_assignment(const WrittenWord& word) {
  std::string name = role_of_assignment(word.text).variable;
  if (name.ends_with('+')) name.pop_back();
  return name == shell_name(name);
}

bool has_value_to_hide(std::string_view word, const WordRole& role) {
  return role.kind == WordKind::value && role.start < word.size() && word.substr(role.start) != "/dev/null" &&
         std::ranges::count(own_variables, role.variable) == 0;
}

std::string hide_in_text(std::string_view text, Syntax syntax, LauncherTracker* outer, int depth);

// The word, without quotes, if it holds a script or further words.
std::string hide_within(const std::string& word, const WordRole& role, LauncherTracker& tracker, int depth) {
  const bool is_script = role.kind == WordKind::script;
  if (!is_script && role.kind != WordKind::more_words) return word;
  return word.substr(0, role.start) + hide_in_text(std::string_view(word).substr(role.start),
                                                   is_script ? Syntax::shell : Syntax::words,
                                                   is_script ? nullptr : &tracker, depth + 1);
}

// Rewrites only the words that hold a value, so the rest keeps its layout.
class ValueHider {
 public:
  ValueHider(std::string_view text, Syntax syntax, int depth)
      : text_(text), syntax_(syntax), depth_(depth), commands_(split_commands(text, syntax)) {
    for (const WrittenCommand& command : commands_) note_exports(command);
  }

  // With `outer`, the words continue that launcher's.
  std::string hide(LauncherTracker* outer) && {
    for (const WrittenCommand& command : commands_) {
      LauncherTracker own;
      LauncherTracker& tracker = outer != nullptr ? *outer : own;
      auto word = command.begin();
      if (syntax_ == Syntax::shell) word = hide_shell_assignments(command);
      for (; word != command.end(); ++word) hide_word(*word, tracker.next(word->text), tracker);
    }
    return result_.append(text_.substr(copied_));
  }

 private:
  void note_exports(const WrittenCommand& command) {
    bool exports = false;
    bool sets = false;
    for (const WrittenWord& word : command) {
      const std::string& text = word.text;
      if (exports) exported_.insert(text.substr(0, text.find('=')));
      if (sets && (text == "allexport" || (text.starts_with('-') && text.find('a') != std::string::npos)))
        exports_all_ = true;
      exports = exports || text == "export" || text == "declare" || text == "typeset";
      sets = sets || text == "set";
    }
  }

  // A script's own variable, such as a loop's `i=0`, is not of the environment. One in capitals may well be.
  bool may_be_exported(const WrittenWord& word, const WordRole& role) const {
    if (exports_all_ || exported_.contains(role.variable)) return true;
    const std::string_view value = std::string_view(word.text).substr(role.start);
    const bool is_computed =
        !word.substitutions.empty() && (value.starts_with("$(") || value.starts_with('`'));
    return !is_computed && !value.starts_with("$((") &&
           std::ranges::none_of(role.variable,
                                [](unsigned char letter) { return std::islower(letter) != 0; });
  }

  // Returns the first word that it has not dealt with.
  WrittenCommand::const_iterator hide_shell_assignments(const WrittenCommand& command) {
    const auto first = std::ranges::find_if(
        command, [](const WrittenWord& word) { return std::ranges::count(shell_keywords, word.text) == 0; });
    auto last = std::find_if_not(first, command.end(), is_shell_assignment);
    const bool is_declaration =
        last != command.end() && std::ranges::count(shell_declarations, last->text) > 0;
    if (is_declaration) last = command.end();
    LauncherTracker none;
    for (auto word = first; word != last; ++word) {
      const WordRole role = role_of_assignment(word->text);
      hide_word(*word, last != command.end() || may_be_exported(*word, role) ? role : WordRole(), none);
    }
    return last;
  }

  void hide_word(const WrittenWord& word, const WordRole& role, LauncherTracker& tracker) {
    if (has_value_to_hide(word.text, role)) {
      const std::string name = shell_name(role.variable);
      const std::string kept = role.start == 0 ? "" : shell_word(word.text.substr(0, role.start));
      // `env -S` knows only the form with braces.
      replace(word.place,
              kept + (syntax_ == Syntax::shell || depth_ == 0 ? "\"$" + name : "\"${" + name + '}') + '"');
    } else if (const std::string hidden = hide_within(word.text, role, tracker, depth_);
               hidden != word.text) {
      replace(word.place, shell_word(hidden));
    } else {
      for (const TextRange& inside : word.substitutions) {
        replace(inside, hide_in_text(text_.substr(inside.begin, inside.end - inside.begin), Syntax::shell,
                                     nullptr, depth_ + 1));
      }
    }
  }

  void replace(TextRange range, const std::string& with) {
    result_.append(text_.substr(copied_, range.begin - copied_)).append(with);
    copied_ = range.end;
  }

  std::string_view text_;
  Syntax syntax_;
  int depth_;
  std::vector<WrittenCommand> commands_;
  std::set<std::string> exported_;
  bool exports_all_ = false;
  std::string result_;
  std::size_t copied_ = 0;
};

std::string hide_in_text(std::string_view text, Syntax syntax, LauncherTracker* outer, int depth) {
  return depth > deepest_script ? "..." : ValueHider(text, syntax, depth).hide(outer);
}

}  // namespace

std::string hide_values(std::string_view text, Syntax syntax) {
  return hide_in_text(text, syntax, nullptr, 0);
}

std::vector<std::string> hide_values(std::vector<std::string> words) {
  LauncherTracker tracker;
  for (std::string& word : words) {
    const WordRole role = tracker.next(word);
    word = has_value_to_hide(word, role) ? word.substr(0, role.start) + '$' + shell_name(role.variable)
                                         : hide_within(word, role, tracker, 0);
  }
  return words;
}

}  // namespace caseprof::os
