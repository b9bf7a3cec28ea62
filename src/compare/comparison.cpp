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

bool CaseChange::is_suspect() const {
  return !is_regression() && std::ranges::any_of(metrics, &MetricChange::is_suspect);
}

bool CaseChange::is_undecided() const {
  if (!before || !after || is_regression()) return false;
  const bool is_skipped =
      before->status == results::Status::skipped && after->status == results::Status::skipped;
  return is_suspect() || (verdict == Verdict::inconclusive && !is_skipped);
}

const MetricChange* CaseChange::metric_of(Witness witness) const {
  const auto found =
      std::ranges::find(metrics, witness, [](const MetricChange& each) { return each.kind.witness; });
  return found == metrics.end() ? nullptr : &*found;
}

bool Comparison::has_regression() const { return std::ranges::any_of(cases, &CaseChange::is_regression); }

bool Comparison::has_suspect() const { return std::ranges::any_of(cases, &CaseChange::is_suspect); }

bool Comparison::has_undecided() const { return std::ranges::any_of(cases, &CaseChange::is_undecided); }

bool Comparison::is_meaningful() const {
  return std::ranges::any_of(
      cases, [](const CaseChange& change) { return !change.metrics.empty() || change.now_fails(); });
}

}  // namespace caseprof::compare
