#include "compare/function_changes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

namespace caseprof::compare {
namespace {

constexpr std::size_t most_functions = 50;
constexpr std::size_t resamples = 400;
constexpr std::size_t fewest_rounds_resampled = 4;
// With fewer samples on one side, a function may be missing from the other by chance.
constexpr double telling_samples = 10;

// A side's mean shares over its rounds.
struct Pool {
  Pool(const std::vector<const Measure*>& rounds, Functions which) {
    const auto count = static_cast<double>(rounds.size());
    for (const Measure* round : rounds) {
      samples += round->shares.samples;
      for (const FunctionShare& share : round->shares.*which) {
        FunctionShare& sum = shares[share.name];
        sum.self += share.self / count;
        sum.inclusive += share.inclusive / count;
        sum.inlined += share.inlined / count;
        sum.depth = std::max(sum.depth, share.depth);
        sum.is_own = share.is_own;
      }
    }
  }
  bool tells(const FunctionShare& share) const {
    return samples == 0 || share.inclusive * samples >= telling_samples;
  }

  std::map<NameId, FunctionShare> shares;
  double samples = 0;  // zero if nothing was left out
};

Fate fate_of(const Pool& old_pool, const FunctionShare& before, const Pool& new_pool,
             const FunctionShare& after) {
  if (before.inclusive == 0) return new_pool.tells(after) ? Fate::appeared : Fate::kept;
  if (after.inclusive == 0) return old_pool.tells(before) ? Fate::vanished : Fate::kept;
  const double more_inlined = after.inlined / after.inclusive - before.inlined / before.inclusive;
  if (std::abs(more_inlined) <= 0.5 || !old_pool.tells(before) || !new_pool.tells(after)) return Fate::kept;
  return more_inlined > 0 ? Fate::inlined : Fate::no_longer_inlined;
}

struct Candidate {
  NameId name;
  FunctionChange change;
};

double added(const CostChange& cost) { return cost.after - cost.before; }

// Some by each way of mattering, in turn. A function that was inlined may cost just what it did.
void keep_largest(std::vector<Candidate>& candidates) {
  using Size = double (*)(const FunctionChange&);
  constexpr std::array<Size, 3> sizes{
      [](const FunctionChange& each) { return std::abs(added(each.self)); },
      [](const FunctionChange& each) {
        return each.fate == Fate::kept ? 0 : std::max(each.inclusive.before, each.inclusive.after);
      },
      [](const FunctionChange& each) { return std::abs(added(each.inclusive)); }};
  std::span<Candidate> rest = candidates;
  for (const Size size_of : sizes) {
    std::ranges::sort(rest, std::greater(),
                      [size_of](const Candidate& each) { return size_of(each.change); });
    for (std::size_t kept = 0; kept < most_functions && !rest.empty() && size_of(rest.front().change) > 0;
         ++kept)
      rest = rest.subspan(1);
  }
  candidates.resize(candidates.size() - rest.size());
}

// For each round, the self and the inclusive share of each candidate in turn.
std::vector<std::vector<double>> share_rows(const std::vector<const Measure*>& rounds, Functions which,
                                            const std::vector<Candidate>& candidates) {
  tsl::robin_map<NameId, std::size_t> columns;
  for (const Candidate& candidate : candidates) columns.emplace(candidate.name, 2 * columns.size());
  std::vector<std::vector<double>> rows;
  for (const Measure* round : rounds) {
    std::vector<double>& row = rows.emplace_back(2 * candidates.size());
    for (const FunctionShare& share : round->shares.*which) {
      const auto column = columns.find(share.name);
      if (column == columns.end()) continue;
      row[column->second] = share.self;
      row[column->second + 1] = share.inclusive;
    }
  }
  return rows;
}

// Around zero, with the wildest pulled in, so that their mean varies about as the rank estimate does.
std::vector<double> tamed(std::vector<double> values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  const std::size_t cut = sorted.size() / 10;
  for (double& value : values) value = std::clamp(value, sorted[cut], sorted[sorted.size() - 1 - cut]);
  const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
  return values;
}

// One side's rounds, drawn again and again.
struct Resampler {
  std::vector<std::vector<double>> rows;
  std::vector<double> log_deviations;

  // Adds the mean shares of the drawn rounds to `shares`, and returns their mean deviation.
  double mean(const std::vector<std::size_t>& drawn, std::vector<double>& shares) const {
    const double weight = 1 / static_cast<double>(drawn.size());
    double deviation = 0;
    for (const std::size_t round : drawn) {
      deviation += log_deviations[round] * weight;
      for (std::size_t column = 0; column < shares.size(); ++column)
        shares[column] += rows[round][column] * weight;
    }
    return deviation;
  }
};

std::vector<double> logarithms(const std::vector<const Measure*>& rounds) {
  std::vector<double> values;
  values.reserve(rounds.size());
  for (const Measure* round : rounds) values.push_back(std::log(round->value));
  return values;
}

void add_intervals(std::vector<Candidate>& candidates, const Series& series, Functions which, double ratio) {
  std::vector<double> old_logs = logarithms(series.before);
  std::vector<double> new_logs = logarithms(series.after);
  if (series.is_paired) {
    std::ranges::transform(new_logs, old_logs, new_logs.begin(), std::minus());
    std::ranges::fill(old_logs, 0);
  }
  const Resampler before{share_rows(series.before, which, candidates), tamed(std::move(old_logs))};
  const Resampler after{share_rows(series.after, which, candidates), tamed(std::move(new_logs))};

  std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same results must give the same report
  const auto draw = [&random](std::size_t count) {
    std::vector<std::size_t> drawn(count);
    for (std::size_t& round : drawn) round = random() % count;
    return drawn;
  };
  const std::size_t columns = 2 * candidates.size();
  std::vector<std::vector<double>> changes(columns);
  for (std::size_t turn = 0; turn < resamples; ++turn) {
    const std::vector<std::size_t> drawn = draw(before.rows.size());
    std::vector<double> old_shares(columns);
    std::vector<double> new_shares(columns);
    const double old_deviation = before.mean(drawn, old_shares);
    const double new_deviation = after.mean(series.is_paired ? drawn : draw(after.rows.size()), new_shares);
    const double drawn_ratio = ratio * std::exp(new_deviation - old_deviation);
    for (std::size_t column = 0; column < columns; ++column)
      changes[column].push_back(drawn_ratio * new_shares[column] - old_shares[column]);
  }

  // A bootstrap of few rounds is too narrow, by about as much as the normal distribution is beside Student's.
  const auto rounds = static_cast<double>(std::min(before.rows.size(), after.rows.size()));
  const double widening = (rounds + 1.5) / (rounds - 1);
  constexpr std::size_t tail = resamples / 40;
  for (std::size_t column = 0; column < columns; ++column) {
    FunctionChange& function = candidates[column / 2].change;
    Estimate& estimate = (column % 2 == 0 ? function.self : function.inclusive).change;
    std::ranges::sort(changes[column]);
    estimate.interval = {std::lerp(estimate.value, changes[column][tail - 1], widening),
                         std::lerp(estimate.value, changes[column][resamples - tail], widening)};
  }
}

bool can_resample(const std::vector<const Measure*>& rounds) {
  return rounds.size() >= fewest_rounds_resampled &&
         std::ranges::all_of(rounds, [](const Measure* round) { return round->value > 0; });
}

}  // namespace

std::vector<FunctionChange> function_changes(const Series& series, Functions which,
                                             const MetricChange& metric, const Names& names) {
  const auto has_stacks = [](const Measure* round) { return !round->kind.profiler.empty(); };
  if (!std::ranges::all_of(series.before, has_stacks) || !std::ranges::all_of(series.after, has_stacks))
    return {};
  Pool before(series.before, which);
  Pool after(series.after, which);
  for (const auto& [name, share] : before.shares) after.shares.try_emplace(name);

  const CostChange& whole = metric.cost;
  const auto cost_of = [&](double old_share, double new_share) {
    CostChange cost{whole.before * old_share, whole.after * new_share};
    // Shares of counts come back with rounding errors.
    if (std::abs(added(cost)) <= 1e-9 * cost.before) cost.after = cost.before;
    cost.change.value = added(cost) == 0 ? 0 : added(cost) / whole.before;
    if (const auto& all = whole.change.interval; metric.is_repeatable && all) {
      const double reach = metric.is_exact ? 0 : all->high - all->low;
      cost.change.interval = {cost.change.value - reach, cost.change.value + reach};
    }
    return cost;
  };
  std::vector<Candidate> candidates;
  for (const auto& [name, now] : after.shares) {
    const FunctionShare& then = before.shares[name];
    FunctionChange change{names[name].text,
                          fate_of(before, then, after, now),
                          cost_of(then.self, now.self),
                          cost_of(then.inclusive, now.inclusive),
                          std::max(then.depth, now.depth),
                          then.is_own || now.is_own};
    if (added(change.self) != 0 || added(change.inclusive) != 0 || change.fate != Fate::kept)
      candidates.push_back({name, std::move(change)});
  }
  keep_largest(candidates);
  if (!metric.is_repeatable && can_resample(series.before) && can_resample(series.after))
    add_intervals(candidates, series, which, whole.after / whole.before);

  std::vector<FunctionChange> changes;
  changes.reserve(candidates.size());
  for (Candidate& candidate : candidates) changes.push_back(std::move(candidate.change));
  std::ranges::sort(changes, {}, [](const FunctionChange& each) {
    return std::tuple(-added(each.self), -added(each.inclusive), std::string_view(each.name));
  });
  return changes;
}

}  // namespace caseprof::compare
