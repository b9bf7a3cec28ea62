#pragma once

#include <vector>

#include "runner/selection.hpp"

namespace caseprof::runner {

// What must run around a case for it to run by itself, each in its order.
struct Prerequisites {
  Prerequisites(const SelectedCase& wanted, const std::vector<SelectedCase>& all);

  bool empty() const { return before.empty() && after.empty(); }

  std::vector<const SelectedCase*> before;  // set-ups, and the cases that it depends on
  std::vector<const SelectedCase*> after;   // clean-ups
};

}  // namespace caseprof::runner
