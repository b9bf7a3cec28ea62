#pragma once

#include <vector>

#include "compare/observation.hpp"

namespace caseprof::compare {

// One metric in every round of both builds. Neither side is empty.
struct Series {
  std::vector<const Measure*> before;
  std::vector<const Measure*> after;
  bool is_paired = false;
};

// All but the functions. `alpha` is this interval's own.
MetricChange judge_metric(const Series& series, double threshold, double alpha);

// Whether the interval is so clear that further rounds would hardly change the verdict.
bool is_beyond_doubt(const MetricChange& metric, double threshold);

}  // namespace caseprof::compare
