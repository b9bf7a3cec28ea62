#pragma once

#include <optional>
#include <vector>

#include "results/case_record.hpp"

// What a stored benchmark says of its clock and its iterations.
namespace caseprof::compare {

// Zero if nothing was reported.
double mean_reported_cpu_ns(const std::vector<results::BenchmarkResult>& rows);

// How many iterations a CPU profile of the timed loop stands for; zero if that is unknown.
double iterations_behind(const results::ProfileSummary& summary,
                         const std::vector<results::BenchmarkResult>& rows);

// Whether its author chose the real or a manual clock, or it has no other. It must have a row.
bool goes_by_real_time(const results::CaseRecord& record);

// How often the loop turned for all its measured rows, if its author fixed that.
std::optional<double> fixed_iterations(const results::CaseRecord& record);

}  // namespace caseprof::compare
