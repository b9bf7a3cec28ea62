#pragma once

#include "cli/command_line.hpp"

namespace caseprof::cli {

// In place of `run`, for a plugin that has its own process recorded. Standard input is a socket to that
// process, which is sent the variables to set, each with a zero after it, then another zero, and in the end
// the exit status.
inline constexpr std::string_view guest_argument = "--internal-guest";
int guest_command(const Settings& settings, const CommandLine& line);

}  // namespace caseprof::cli
