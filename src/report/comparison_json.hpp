#pragma once

#include <string>

#include "compare/comparison.hpp"

namespace caseprof::report {

// As docs/compare.md describes it.
std::string comparison_as_json(const compare::Comparison& comparison);

}  // namespace caseprof::report
