#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compare/comparison.hpp"

// Finds the commits at which the cases regressed. Commits are known by their places in the range.
namespace caseprof::revisions {

// One way in which one case got worse.
struct Symptom {
  results::CaseId id;
  std::string metric;  // empty if the case fails
  bool is_repeatable = true;
  compare::CostChange cost;
};

std::vector<Symptom> symptoms_of(const compare::Comparison& comparison);

struct Culprit {
  Symptom symptom;  // its cost is against the last good commit that was the reference
  std::size_t first_bad = 0;
  // The commits just before it that do not build or were undecided, and so may be the first bad one.
  std::vector<std::size_t> doubtful;
  std::string unit;
  std::optional<compare::Cause> cause;
};

// Null if one of the two does not build. The result lasts, and is the same for the same two.
using CompareCommits = std::function<const compare::Comparison*(std::size_t good, std::size_t other)>;

// Calls `on_found` as soon as each is known. The first commit is good, and the last has all the symptoms.
void bisect(const std::vector<Symptom>& symptoms, std::size_t commit_count, double threshold,
            const CompareCommits& compare_commits, const std::function<void(Culprit)>& on_found);

}  // namespace caseprof::revisions
