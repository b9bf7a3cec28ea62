#pragma once

#include "cli/command_line.hpp"
#include "compare/comparison.hpp"

namespace caseprof::cli {

// Compares what the two operands name: programs, which it runs, result folders, or profile files.
compare::Comparison compare_operands(const Options& options, const CommandLine& line);

}  // namespace caseprof::cli
