#include "compare/metric_change.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace caseprof::compare {
namespace {

std::vector<double> values_of(const std::vector<const Measure*>& measures) {
  std::vector<double> values;
  values.reserve(measures.size());
  for (const Measure* measure : measures) values.push_back(measure->value);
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

Estimate shift_between(const std::vector<double>& before, std::vector<double> after, bool is_paired,
                       double alpha) {
  if (!is_paired) return unpaired_shift(before, after, alpha);
  std::ranges::transform(after, before, after.begin(), std::minus());
  return paired_shift(after, alpha);
}

CostChange noisy_change(const Series& series, double alpha) {
  std::vector<double> before = values_of(series.before);
  std::vector<double> after = values_of(series.after);
  const double usual = median_of(before);
  if (std::min(std::ranges::min(before), std::ranges::min(after)) <= 0) {
    const Estimate shift = shift_between(before, std::move(after), series.is_paired, alpha);
    return {usual, usual + shift.value,
            transformed(shift, [usual](double by) { return as_fraction(by, usual); })};
  }
  // A busy machine multiplies a cost, so logarithms make its noise the same on both sides.
  for (std::vector<double>* side : {&before, &after})
    std::ranges::transform(*side, side->begin(), [](double value) { return std::log(value); });
  const Estimate change = transformed(shift_between(before, std::move(after), series.is_paired, alpha),
                                      [](double by) { return std::expm1(by); });
  return {usual, usual * (1 + change.value), change};
}

Verdict verdict_of(double change, Interval interval, double threshold) {
  if (interval.low > 0 && change >= threshold) return Verdict::slower;
  if (interval.high < 0 && change <= -threshold) return Verdict::faster;
  return interval.low >= -threshold && interval.high <= threshold ? Verdict::same : Verdict::inconclusive;
}

}  // namespace

MetricChange judge_metric(const Series& series, double threshold, double alpha) {
  MetricChange metric{series.after.front()->kind};
  metric.is_exact = is_one_exact_value(series.before) && is_one_exact_value(series.after);
  if (metric.is_exact) {
    const double before = series.before.front()->value;
    const double after = series.after.front()->value;
    const double change = as_fraction(after - before, before);
    metric.cost = {before, after, {change, Interval{change, change}}};
  } else {
    metric.cost = noisy_change(series, alpha);
  }
  const auto& [change, interval] = metric.cost.change;
  if (!interval) {
    metric.doubt =
        fmt::format("too few rounds: {} are needed on each side", fewest_rounds(alpha, series.is_paired));
    return metric;
  }
  metric.verdict = verdict_of(change, *interval, threshold);
  if (metric.verdict == Verdict::inconclusive)
    metric.doubt = interval->excludes_zero() ? "too close to the threshold" : "too noisy";
  return metric;
}

bool is_beyond_doubt(const MetricChange& metric, double threshold) {
  const auto& interval = metric.cost.change.interval;
  if (!interval || metric.verdict == Verdict::inconclusive) return false;
  return metric.verdict == Verdict::same || interval->low >= threshold || interval->high <= -threshold;
}

}  // namespace caseprof::compare
