#pragma once

#include <string_view>

namespace caseprof::report {

// How the page treats a metric.
struct MetricLook {
  std::string_view title;
  bool adds_up = true;        // over cases
  bool counts_calls = false;  // of the innermost function
};

// The title of an unknown metric is `name` itself.
MetricLook look_of_metric(std::string_view name);

}  // namespace caseprof::report
