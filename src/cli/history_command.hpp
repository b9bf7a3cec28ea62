#pragma once

#include "cli/command_line.hpp"

namespace caseprof::cli {

int history_command(const Settings& settings, const CommandLine& line);

}  // namespace caseprof::cli
