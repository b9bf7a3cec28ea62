#pragma once

#include "cli/command_line.hpp"
#include "cli/options.hpp"
#include "compare/comparison.hpp"
#include "revisions/builds.hpp"

namespace caseprof::cli {

struct Compared {
  compare::Comparison comparison;
  std::filesystem::path output;  // the folder for its page
  std::string note;              // what became of an earlier comparison
};

// Runs the two in turns, stores both sides in the output folder, and compares what it stored.
Compared run_and_compare(const CompareOptions& options, const Settings& settings,
                         const runner::PairedRun::Builds& builds);

// Likewise, for two commits, which it builds.
Compared compare_commits(const CompareOptions& options, const Settings& settings, revisions::Builds& builds,
                         const revisions::Range& range);

}  // namespace caseprof::cli
