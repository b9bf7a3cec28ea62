#include "runner/paired_counts.hpp"

#include <algorithm>

#include "compare/metric_change.hpp"

namespace caseprof::runner {
namespace {

bool is_open(const CountingPair& pair) { return pair[0].is_open() && pair[1].is_open(); }

// In every metric.
bool agree_within(const CountingPair& pair, double tolerance) {
  return std::ranges::equal(pair[0].counts.totals.front(), pair[1].counts.totals.front(),
                            [tolerance](double then, double now) {
                              return compare::is_steady(std::array{then, now}, tolerance);
                            });
}

}  // namespace

void count_pairs(Counters& counters, std::span<CountingPair> pairs, double threshold, bool is_thorough) {
  // One build after the other, so that a case seldom meets its twin.
  const auto count_where = [&](int generation, const auto& is_wanted) {
    std::vector<Counting*> wanted;
    for (const std::size_t side : {0, 1}) {
      for (CountingPair& pair : pairs) {
        if (is_open(pair) && is_wanted(pair, pair[side])) wanted.push_back(&pair[side]);
      }
    }
    counters.count(wanted, generation);
  };
  const auto has_none = [](const CountingPair&, const Counting& side) { return side.counts.totals.empty(); };
  count_where(0, has_none);
  // What only a first iteration does weighs alike only in loops of one length.
  for (CountingPair& pair : pairs) {
    const std::int64_t fewer = std::min(pair[0].counts.iterations, pair[1].counts.iterations);
    for (Counting& side : pair) {
      if (is_open(pair) && fewer > 0 && side.counts.iterations > fewer) side.restart(fewer);
    }
  }
  count_where(0, has_none);
  count_where(1, [](const CountingPair& pair, const Counting&) {
    return !agree_within(pair, compare::count_tolerance);
  });
  if (!is_thorough) return;
  // A count that takes one of two values at random would repeat too easily.
  count_where(1, [threshold](const CountingPair& pair, const Counting& side) {
    return !agree_within(pair, threshold) && compare::is_steady(side.totals());
  });
}

}  // namespace caseprof::runner
