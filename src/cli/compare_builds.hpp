#pragma once

#include "cli/command_line.hpp"
#include "cli/options.hpp"
#include "compare/comparison.hpp"

namespace caseprof::cli {

// Runs the two operands in turns, stores both sides in the output folder, and compares what it stored.
compare::Comparison run_and_compare(const Options& options, const CommandLine& line);

}  // namespace caseprof::cli
