#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.hpp"

namespace caseprof::cli {

enum ExitStatus : int { all_passed = 0, some_failed = 1, could_not_do = 2, was_interrupted = 130 };

struct CommandLine {
  Settings flags;
  std::vector<std::string> operands;
  bool wants_help = false;
};

struct Command {
  std::string_view name;
  std::string_view usage;  // after "caseprof NAME "
  std::string_view summary;
  Scope scope;
  int (*execute)(const Options& options, const std::vector<std::string>& operands);
};

// `arguments` starts with the command's name. Options end at the first operand: the rest is the tested
// command.
CommandLine parse_command_line(const Command& command, std::span<char*> arguments);

std::string help_text(const Command& command);

}  // namespace caseprof::cli
