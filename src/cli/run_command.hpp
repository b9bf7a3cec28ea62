#pragma once

#include "cli/command_line.hpp"

namespace caseprof::cli {

int run_command(const Settings& settings, const CommandLine& line);
// Likewise; with a guest, the command is the one that it is running.
int run_cases(const Settings& settings, const CommandLine& line,
              const std::optional<runner::session::Guest>& guest);

}  // namespace caseprof::cli
