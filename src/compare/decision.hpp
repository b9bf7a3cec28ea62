#pragma once

#include <vector>

#include "compare/comparison.hpp"

// How a case's time and its count of instructions make one verdict. docs/compare.md has the reasons.
namespace caseprof::compare {

// What is known of a case beside its metrics.
struct Circumstances {
  bool is_per_iteration = false;
  bool is_same_code = false;
  bool is_mostly_start_up = false;  // so its time hardly shows what the test itself does
};

// Takes the metrics as each was judged by itself, the time first. It puts first the one that decides, takes
// back the verdicts that do not hold beside the others, and marks the suspects.
void decide(std::vector<MetricChange>& metrics, const Rules& rules, Circumstances known);

// Of decided metrics: whether further rounds would hardly change what they say.
bool is_decision_firm(const std::vector<MetricChange>& metrics, const Rules& rules, Circumstances known,
                      std::size_t rounds);

}  // namespace caseprof::compare
