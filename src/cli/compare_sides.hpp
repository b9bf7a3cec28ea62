#pragma once

#include "cli/compare_builds.hpp"

namespace caseprof::cli {

// Compares what the two operands name: programs, which it runs, result folders, or profile files.
Compared compare_operands(const Options& options, const CommandLine& line);

}  // namespace caseprof::cli
