#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/settings.hpp"

namespace caseprof::cli {

enum ExitStatus : int {
  all_passed = 0,
  some_failed = 1,
  could_not_do = 2,
  not_proven = 3,
  was_interrupted = 130
};

struct CommandLine {
  Settings flags;
  std::vector<std::string> operands;
  std::vector<std::string> after_separator;  // the words after `--`, for `OptionsEnd::at_separator` only
  bool wants_help = false;

  // For a command to which `--` only ends the options.
  std::vector<std::string> all_operands() const {
    std::vector<std::string> all = operands;
    all.insert(all.end(), after_separator.begin(), after_separator.end());
    return all;
  }
};

enum class OptionsEnd : bool {
  at_first_operand,  // the rest is the tested command, with options of its own
  at_separator,      // options and operands mix freely, up to `--`
};

struct Command {
  std::string_view name;
  std::string_view usage;  // after "caseprof NAME "
  std::string_view summary;
  Scope scope;
  int (*execute)(const Settings& settings, const CommandLine& line);
  OptionsEnd options_end = OptionsEnd::at_separator;

  bool has(const OptionSpec& option) const { return (option.scope & scope) != 0; }
};

// `arguments` starts with the command's name.
CommandLine parse_command_line(const Command& command, std::span<char*> arguments);

std::string help_text(const Command& command);

}  // namespace caseprof::cli
