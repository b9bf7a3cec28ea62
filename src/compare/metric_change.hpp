#pragma once

#include <span>
#include <vector>

#include "compare/observation.hpp"

namespace caseprof::compare {

// One metric in every round of both builds. Neither side is empty.
struct Series {
  std::vector<const Measure*> before;
  std::vector<const Measure*> after;
  bool is_paired = false;
};

// By this much, the counts of one build may differ and still decide.
inline constexpr double count_tolerance = 0.001;
// Whether there are several, and they differ by no more than that share.
bool is_steady(std::span<const double> counts, double tolerance = count_tolerance);

// All but the functions. `alpha` is this interval's own.
MetricChange judge_metric(const Series& series, double threshold, double alpha);

// Whether the interval is so clear that further rounds would hardly change the verdict.
bool is_beyond_doubt(const MetricChange& metric, double threshold);

}  // namespace caseprof::compare
