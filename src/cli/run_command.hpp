#pragma once

#include "cli/command_line.hpp"

namespace caseprof::cli {

int run_command(const Options& options, const std::vector<std::string>& operands);

}  // namespace caseprof::cli
