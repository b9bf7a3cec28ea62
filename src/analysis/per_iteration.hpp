#pragma once

#include <vector>

#include "profile/profile.hpp"
#include "results/case_record.hpp"

namespace caseprof::analysis {

// Of one iteration; zero if nothing was reported.
double mean_reported_cpu_ns(const std::vector<results::BenchmarkResult>& rows);

// Each benchmark's rows of that aggregate, or with "" its measured ones, in the order of its first.
std::vector<std::vector<results::BenchmarkResult>> rows_by_benchmark(
    const std::vector<results::BenchmarkResult>& rows, std::string_view aggregate);

// Gives a CPU profile of a timed loop its number of iterations, and lists the costliest functions in its
// summary. A process runs more iterations than it reports, so if `iterations` is zero, a function costs its
// share of the reported CPU time.
void add_costs_per_iteration(double iterations, const std::vector<results::BenchmarkResult>& reported,
                             profile::Profile& profile, results::ProfileSummary& summary);

}  // namespace caseprof::analysis
