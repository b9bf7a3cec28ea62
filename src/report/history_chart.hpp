#pragma once

#include <string>

#include "revisions/history_steps.hpp"

namespace caseprof::report {

// One metric of one case over the commits, as an SVG element.
std::string history_chart(const revisions::Timeline& timeline, const results::CaseId& id,
                          const compare::MetricKind& kind);

}  // namespace caseprof::report
