#pragma once

#include "cli/command_line.hpp"
#include "cli/options.hpp"
#include "compare/comparison.hpp"

namespace caseprof::cli {

struct Compared {
  compare::Comparison comparison;
  std::filesystem::path output;  // the folder for its page
  std::string note;              // what became of an earlier comparison
};

// Runs the two operands in turns, stores both sides in the output folder, and compares what it stored.
Compared run_and_compare(const CompareOptions& options, const Settings& settings, const CommandLine& line);

}  // namespace caseprof::cli
