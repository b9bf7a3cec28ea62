#pragma once

#include <optional>

#include "compare/comparison.hpp"
#include "profile/profile.hpp"

namespace caseprof::compare {

// Values of a differential profile are in this fraction of the metric's unit, since an iteration may cost
// less than one.
inline constexpr double differential_resolution = 1e-3;

// The stacks of both builds in one tree, matched by name, with the metrics "old" and "new". Their totals are
// the case's two costs. None if the metric has no stacks.
std::optional<profile::Profile> differential_profile(const CaseChange& change, const MetricChange& metric);

// Of all its rounds. Throws if it cannot be read.
std::shared_ptr<const profile::Profile> profile_of(const Side& side, const MetricKind& kind);

}  // namespace caseprof::compare
