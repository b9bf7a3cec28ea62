#pragma once

#include <vector>

#include "compare/metric_change.hpp"

namespace caseprof::compare {

// Splits a metric's change among the functions that changed most: a function's cost is its share of the
// profile times the case's cost, so the self changes of all functions add up to the case's. The intervals are
// 95% bootstrap intervals over the rounds, each on its own.
using Functions = std::vector<FunctionShare> FunctionShares::*;
std::vector<FunctionChange> function_changes(const Series& series, Functions which,
                                             const MetricChange& metric, const Names& names);

}  // namespace caseprof::compare
