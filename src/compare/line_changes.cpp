#include "compare/line_changes.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace caseprof::compare {

std::optional<SourceLine> line_that_gained_most(const LineCosts& cheaper, const LineCosts& costlier) {
  using Lines = std::vector<std::pair<SourceLine, double>>;
  const Lines then(cheaper.begin(), cheaper.end());
  const Lines now(costlier.begin(), costlier.end());
  const auto mismatch = [&](std::size_t from, std::size_t to) {
    constexpr double for_moving = 0.1;
    const bool has_moved = then[from].first.second != now[to].first.second;
    return std::abs(now[to].second - then[from].second) + (has_moved ? for_moving * then[from].second : 0);
  };
  // The least change that explains all lines from there on.
  std::vector least(then.size() + 1, std::vector<double>(now.size() + 1));
  for (std::size_t from = then.size() + 1; from-- > 0;) {
    for (std::size_t to = now.size() + 1; to-- > 0;) {
      const bool has_old = from < then.size();
      const bool has_new = to < now.size();
      double& best = least[from][to] = has_old || has_new ? INFINITY : 0;
      if (has_old) best = then[from].second + least[from + 1][to];
      if (has_new) best = std::min(best, now[to].second + least[from][to + 1]);
      if (has_old && has_new) best = std::min(best, mismatch(from, to) + least[from + 1][to + 1]);
    }
  }
  std::optional<SourceLine> found;
  std::pair<bool, double> highest;
  for (std::size_t from = 0, to = 0; to < now.size(); ++to) {
    const auto is_best = [&](double change) { return change <= least[from][to]; };
    while (from < then.size() && is_best(then[from].second + least[from + 1][to])) ++from;
    const bool is_paired = from < then.size() && is_best(mismatch(from, to) + least[from + 1][to + 1]);
    const std::pair gain(now[to].first.second != 0, now[to].second - (is_paired ? then[from++].second : 0));
    if (!found || gain > highest) std::tie(found, highest) = std::tie(now[to].first, gain);
  }
  return found;
}

}  // namespace caseprof::compare
