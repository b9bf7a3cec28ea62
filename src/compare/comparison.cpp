#include "compare/comparison.hpp"

#include <algorithm>
#include <array>

namespace caseprof::compare {

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"slower", "faster", "same", "inconclusive", "added", "removed"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Fate fate) {
  constexpr std::array names{"kept", "new", "vanished", "newly inlined", "no longer inlined"};
  return names.at(static_cast<std::size_t>(fate));
}

bool CaseChange::is_regression() const {
  return now_fails() || std::ranges::any_of(metrics, &MetricChange::is_regression);
}

bool Comparison::has_regression() const { return std::ranges::any_of(cases, &CaseChange::is_regression); }

}  // namespace caseprof::compare
