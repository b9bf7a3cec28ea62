#pragma once

#include "compare/comparison.hpp"

namespace caseprof::compare {

// From the metric's own functions, without file and line. None unless the metric has changed.
std::optional<Cause> find_cause(const MetricChange& metric);

// Likewise, however uncertain, for a metric without a cause that is slower or a suspect.
std::optional<Cause> find_likeliest(const MetricChange& metric);

// Whether further rounds would hardly give another.
bool is_cause_settled(const MetricChange& metric);

// Gives each cause the line of its function that changed most.
void locate_causes(CaseChange& change);

// Those that only pass on the change of a callee, as `main` does.
void drop_passing_functions(std::vector<FunctionChange>& functions, const std::optional<Cause>& cause);

}  // namespace caseprof::compare
