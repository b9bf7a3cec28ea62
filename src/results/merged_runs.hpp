#pragma once

#include <vector>

#include "results/run_record.hpp"

namespace caseprof::results {

// What the runs have in common, with warnings where they do not add up to one run. Of the `earlier` runs,
// which the output already held, those that a new one repeats are forgotten.
MergedRuns merge_runs(const std::vector<SourceRun>& runs, const std::vector<SourceRun>& earlier);

}  // namespace caseprof::results
