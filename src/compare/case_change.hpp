#pragma once

#include <span>

#include "compare/observation.hpp"

namespace caseprof::compare {

// The rounds of one case in both builds. Neither side is empty.
struct CaseRounds {
  std::span<const Observation> before;
  std::span<const Observation> after;
};

// The status of the first round that did not pass, if any.
Side side_of(std::span<const Observation> rounds);

// All but the case's id and its folders.
CaseChange compare_case(CaseRounds rounds, const Rules& rules, const Names& names);

// Whether a paired comparison can do without further rounds of this case.
bool is_settled(CaseRounds rounds, const Rules& rules, const Names& names);

}  // namespace caseprof::compare
