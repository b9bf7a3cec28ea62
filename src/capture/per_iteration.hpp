#pragma once

#include <vector>

#include "profile/profile.hpp"
#include "results/case_record.hpp"

namespace caseprof::capture {

// Gives a CPU profile of a timed loop its number of iterations, and lists the costliest functions in its
// summary. A process runs more iterations than it reports, so if `iterations` is zero, a function costs its
// share of the reported CPU time.
void add_costs_per_iteration(double iterations, const std::vector<results::BenchmarkResult>& reported,
                             profile::Profile& profile, results::ProfileSummary& summary);

}  // namespace caseprof::capture
