#pragma once

#include <vector>

#include "compare/metric_change.hpp"

namespace caseprof::compare {

// Splits a metric's change among the functions that changed most: a function's cost is its share of the
// profile times the case's cost, so the self changes of all functions add up to the case's. The intervals are
// 95% bootstrap intervals over the rounds, each on its own.
std::vector<FunctionChange> function_changes(const Series& series, const MetricChange& metric,
                                             const Names& names);

// Whether the culprit's change is certain, and stands out from the next one unless that is certain too.
bool has_clear_culprit(const MetricChange& metric);

}  // namespace caseprof::compare
