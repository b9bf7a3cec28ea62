#include "compare/metric_change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "compare/student.hpp"

namespace caseprof::compare {
namespace {

constexpr std::size_t fewest_rounds = 3;

std::vector<double> values_of(const std::vector<const Measure*>& measures) {
  std::vector<double> values;
  for (const Measure* measure : measures) {
    if (measure->repeats.empty()) values.push_back(measure->value);
    values.insert(values.end(), measure->repeats.begin(), measure->repeats.end());
  }
  return values;
}

// A count that differs between rounds is as noisy as a time.
bool is_one_exact_value(const std::vector<const Measure*>& measures) {
  return std::ranges::all_of(measures, [&](const Measure* measure) {
    return measure->is_exact && measure->value == measures.front()->value;
  });
}

double as_fraction(double difference, double whole) {
  if (difference == 0) return 0;
  return whole > 0 ? difference / whole : std::copysign(std::numeric_limits<double>::infinity(), difference);
}

template <typename Function>
Estimate transformed(Estimate estimate, Function function) {
  estimate.value = function(estimate.value);
  if (estimate.interval)
    estimate.interval = {function(estimate.interval->low), function(estimate.interval->high)};
  return estimate;
}

// Ranks need no distribution, but more rounds before they give any interval, and a narrow one.
Estimate paired_estimate(const std::vector<double>& differences, double alpha) {
  constexpr std::size_t fewest_for_ranks = 10;
  const Estimate by_ranks = paired_shift(differences, alpha);
  if (differences.size() < fewest_rounds || (by_ranks.interval && differences.size() >= fewest_for_ranks))
    return by_ranks;
  return {by_ranks.value, paired_mean_shift(differences, alpha).interval};
}

Estimate shift_between(const std::vector<double>& before, std::vector<double> after, bool is_paired,
                       double alpha) {
  if (is_paired) {
    std::ranges::transform(after, before, after.begin(), std::minus());
    return paired_estimate(after, alpha);
  }
  const Estimate by_ranks = unpaired_shift(before, after, alpha);
  if (by_ranks.interval || std::min(before.size(), after.size()) < fewest_rounds) return by_ranks;
  return {by_ranks.value, unpaired_mean_shift(before, after, alpha).interval};
}

// Where every pair of a few agrees on a large change, their range will do for an interval.
void narrow_if_unanimous(Estimate& estimate, const std::vector<double>& log_ratios) {
  constexpr std::size_t fewest_pairs = 5;
  const double large = std::log(1.2);
  const auto [lowest, highest] = std::ranges::minmax(log_ratios);
  if (log_ratios.size() < fewest_pairs || !estimate.interval) return;
  if (lowest >= large || highest <= -large)
    estimate.interval = {std::max(estimate.interval->low, lowest),
                         std::min(estimate.interval->high, highest)};
}

void estimate_noisy(MetricChange& metric, std::vector<double> before, std::vector<double> after,
                    bool is_paired, double alpha) {
  const double usual = median_of(before);
  if (std::min(std::ranges::min(before), std::ranges::min(after)) <= 0) {
    const Estimate shift = shift_between(before, std::move(after), is_paired, alpha);
    metric.cost = {usual, usual + shift.value,
                   transformed(shift, [usual](double by) { return as_fraction(by, usual); })};
    return;
  }
  // A busy machine multiplies a cost, so logarithms make its noise the same on both sides.
  for (std::vector<double>* side : {&before, &after})
    std::ranges::transform(*side, side->begin(), [](double value) { return std::log(value); });
  Estimate shift = shift_between(before, after, is_paired, alpha);
  if (is_paired && after.size() > 1) {
    std::ranges::transform(after, before, after.begin(), std::minus());
    narrow_if_unanimous(shift, after);
    metric.standard_error = standard_error_of(after);
  }
  const Estimate change = transformed(shift, [](double by) { return std::expm1(by); });
  metric.cost = {usual, usual * (1 + change.value), change};
}

// Two builds that agree have repeated each other. Else each must have repeated itself.
bool do_repeat(const std::vector<double>& before, const std::vector<double>& after, double tolerance) {
  std::vector<double> both = before;
  both.insert(both.end(), after.begin(), after.end());
  return is_steady(both, tolerance) || (is_steady(before, tolerance) && is_steady(after, tolerance));
}

void estimate_repeatable(MetricChange& metric, const std::vector<double>& before,
                         const std::vector<double>& after) {
  const auto change = [](double from, double to) { return as_fraction(to - from, from); };
  const auto [old_least, old_most] = std::ranges::minmax(before);
  const auto [new_least, new_most] = std::ranges::minmax(after);
  const double then = median_of(before);
  const double now = median_of(after);
  metric.cost = {
      then, now, {change(then, now), Interval{change(old_most, new_least), change(old_least, new_most)}}};
}

Verdict verdict_of(double change, Interval interval, double threshold) {
  if (interval.low > 0 && change >= threshold) return Verdict::slower;
  if (interval.high < 0 && change <= -threshold) return Verdict::faster;
  return interval.low >= -threshold && interval.high <= threshold ? Verdict::same : Verdict::inconclusive;
}

}  // namespace

bool is_steady(std::span<const double> counts, double tolerance) {
  return counts.size() > 1 && std::ranges::max(counts) <= std::ranges::min(counts) * (1 + tolerance);
}

MetricChange judge_metric(const Series& series, double threshold, double alpha) {
  MetricChange metric{series.after.front()->kind};
  const std::vector<double> before = values_of(series.before);
  const std::vector<double> after = values_of(series.after);
  const bool is_counted = !series.after.front()->repeats.empty();
  metric.is_exact = is_counted ? do_repeat(before, after, 0)
                               : is_one_exact_value(series.before) && is_one_exact_value(series.after);
  metric.is_repeatable = is_counted ? do_repeat(before, after, count_tolerance) : metric.is_exact;
  if (metric.is_repeatable) {
    estimate_repeatable(metric, before, after);
  } else {
    estimate_noisy(metric, before, after, series.is_paired && !is_counted, alpha);
  }
  // Valgrind runs one thread at a time, so a count that varies says too little of the real program.
  if (is_counted && !metric.is_repeatable) metric.kind.can_regress = false;
  const auto& [change, interval] = metric.cost.change;
  if (interval) metric.verdict = verdict_of(change, *interval, threshold);
  if (metric.verdict != Verdict::inconclusive) return metric;
  metric.doubt = is_counted && !metric.is_repeatable ? "the count does not repeat"
                 : !interval ? fmt::format("too few rounds: {} are needed on each side", fewest_rounds)
                 : interval->excludes_zero() ? "too close to the threshold"
                                             : "too noisy";
  return metric;
}

bool is_beyond_doubt(const MetricChange& metric, double threshold) {
  const auto& interval = metric.cost.change.interval;
  if (!interval || metric.verdict == Verdict::inconclusive) return false;
  return metric.verdict == Verdict::same || interval->low >= threshold || interval->high <= -threshold;
}

}  // namespace caseprof::compare
