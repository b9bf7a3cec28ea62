#pragma once

#include "cli/compare_builds.hpp"

namespace caseprof::cli {

// Compares what the two operands name: programs, which it runs, result folders, or profile files.
Compared compare_operands(const CompareOptions& options, const Settings& settings, const CommandLine& line);

}  // namespace caseprof::cli
