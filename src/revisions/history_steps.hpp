#pragma once

#include <optional>
#include <vector>

#include "revisions/measured_commit.hpp"

namespace caseprof::revisions {

// A change of one case's metric from one commit to the next that was measured.
struct Step {
  std::size_t commit = 0;  // in its timeline
  // Any of those just before it that were skipped may be the true one.
  std::vector<std::size_t> doubtful;
  results::CaseId id;
  compare::MetricKind kind;
  compare::CostChange cost;
  std::optional<compare::Cause> cause;
};

struct Timeline {
  Series series;
  std::vector<const MeasuredCommit*> commits;  // the oldest first
  std::vector<Step> steps;                     // in their order
  // The commits that are not compared with the one before them: the folder lacks their parent, or other
  // compilers built it.
  std::vector<std::size_t> breaks;
};

// One for each series. They point into `commits`.
std::vector<Timeline> timelines_of(const std::vector<MeasuredCommit>& commits, double threshold);

}  // namespace caseprof::revisions
