#pragma once

#include <optional>
#include <vector>

#include "profile/profile.hpp"
#include "results/case_record.hpp"

// How results add up: the rounds of a case, the runs of a section, the cases of a suite. Each metric and
// figure goes by its own meaning.
namespace caseprof::analysis {

// Adds the samples of another execution. Of a peak, the higher one's stacks stay.
void add_execution(std::optional<profile::Profile>& total, profile::Profile other);

// The runs, times and peak memory.
void add_usage(results::CaseRecord& total, const results::CaseRecord& other);

// All but what follows from the summed stacks or tables. A figure that does not add up is left without a
// value.
void add_summary(results::ProfileSummary& total, const results::ProfileSummary& other);

// From the rows of all rounds: every measured one, and each benchmark's median in place of the rounds' own
// aggregates.
std::vector<results::BenchmarkResult> with_joint_medians(const std::vector<results::BenchmarkResult>& rows);

}  // namespace caseprof::analysis
