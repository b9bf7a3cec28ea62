#include "compare/decision.hpp"

#include <algorithm>
#include <cmath>

#include "compare/metric_change.hpp"

namespace caseprof::compare {
namespace {

// The same instructions at other addresses run this much faster or slower.
constexpr double layout_allowance = 0.03;
// A test's first allocations take this many instructions more or fewer, by the heap that start-up left.
constexpr double start_up_allowance = 2000;
// Between two recordings, a shared machine's speed may change by this factor.
constexpr double widest_drift = 2;
// A metric that is not the case's cost, and is undecided, is a suspect from this change on.
constexpr double glaring_change = 0.25;
// Nothing that takes a function's name from samples can be settled in fewer.
constexpr std::size_t fewest_rounds_for_a_change = 5;

double change_of(const MetricChange& metric) { return metric.cost.change.value; }

double difference_of(const MetricChange& metric) { return std::abs(metric.cost.after - metric.cost.before); }

MetricChange* find_witness(std::vector<MetricChange>& metrics, Witness witness) {
  const auto found =
      std::ranges::find(metrics, witness, [](const MetricChange& each) { return each.kind.witness; });
  return found == metrics.end() ? nullptr : &*found;
}

void doubt(MetricChange& metric, std::string why) {
  metric.verdict = Verdict::inconclusive;
  metric.doubt = std::move(why);
}

// Whether the whole interval is beyond a slowdown by that factor, or as large a speed-up.
bool is_beyond(const MetricChange& metric, double factor) {
  const auto& interval = metric.cost.change.interval;
  return interval && (1 + interval->low >= factor || 1 + interval->high <= 1 / factor);
}

void doubt_if_recorded_apart(MetricChange& metric, const Rules& rules, Circumstances known) {
  const bool is_cost = metric.kind.witness != Witness::none || metric.kind.unit == "nanoseconds";
  if (rules.is_paired || !is_cost || !metric.has_changed()) return;
  if (known.is_same_code) return doubt(metric, "the code is the same, so the machine or the input differed");
  if (!metric.is_repeatable && !is_beyond(metric, widest_drift))
    doubt(metric, "recorded apart, so the machine may have differed");
}

// Whether the time is shown not to have gone the way of the count.
bool contradicts(const MetricChange& time, const MetricChange& count, const Rules& rules) {
  const auto& interval = time.cost.change.interval;
  if (!interval || !rules.is_paired) return false;
  return count.verdict == Verdict::slower ? interval->high < rules.threshold
                                          : interval->low > -rules.threshold;
}

bool does_count_decide(MetricChange& time, const MetricChange& count, const Rules& rules,
                       Circumstances known) {
  if (!count.is_repeatable || count.verdict == Verdict::inconclusive) return false;
  if (!rules.is_paired) {
    if (!count.has_changed()) return !time.has_changed();
    return !time.has_changed() || time.verdict == count.verdict;
  }
  if (!count.has_changed() && time.has_changed() && !is_beyond(time, 1 + rules.threshold + layout_allowance))
    doubt(time, "within what another layout of the same instructions does");
  if (known.is_mostly_start_up && count.has_changed() && !time.has_changed()) return true;
  if (time.verdict != Verdict::inconclusive) return false;
  if (!count.has_changed() || !contradicts(time, count, rules)) return true;
  // More instructions in no more time. Fewer in what looks like more time stay a suspect.
  if (change_of(time) < rules.threshold) {
    time.verdict = Verdict::same;
    time.doubt.clear();
  }
  return false;
}

// Elapsed time follows CPU time and the machine's load, and then has nothing to add.
bool tells_of_waiting(const MetricChange& waiting, const MetricChange& time) {
  constexpr double least_ns = 5e6;
  const bool mostly_waits =
      std::max(waiting.cost.before - time.cost.before, waiting.cost.after - time.cost.after) >
      std::max(time.cost.before, time.cost.after);
  return mostly_waits && difference_of(waiting) > std::max(least_ns, 10 * difference_of(time)) &&
         (waiting.has_changed() || std::abs(change_of(waiting)) >= glaring_change);
}

bool is_count_decision_firm(const MetricChange& count, const MetricChange& time, const Rules& rules,
                            std::size_t rounds) {
  if (count.has_changed()) {
    // Unless the time goes along, it may yet show that it has not changed.
    const double along = std::copysign(1, change_of(count)) * change_of(time);
    return rounds >= fewest_rounds_for_a_change &&
           along >= std::min(std::abs(change_of(count)) / 2, glaring_change);
  }
  // Caches and locks cost no instructions, so the time must not look worse, nor leave room for much worse.
  const double bar = rules.threshold + layout_allowance;
  if (rules.is_hurried) return change_of(time) < (rounds == 1 ? 2 * bar : bar);
  return std::abs(change_of(time)) < (change_of(time) > 0 ? bar : glaring_change) &&
         change_of(time) + time.standard_error < 2 * bar;
}

}  // namespace

void decide(std::vector<MetricChange>& metrics, const Rules& rules, Circumstances known) {
  if (const MetricChange* waiting = find_witness(metrics, Witness::waiting);
      waiting && !tells_of_waiting(*waiting, metrics.front()))
    metrics.erase(metrics.begin() + (waiting - metrics.data()));
  for (MetricChange& metric : metrics) doubt_if_recorded_apart(metric, rules, known);
  MetricChange* count = find_witness(metrics, Witness::count);
  if (count != nullptr && count != metrics.data()) {
    if (!known.is_per_iteration && count->has_changed() && difference_of(*count) < start_up_allowance)
      count->verdict = Verdict::same;
    count->kind.can_regress = does_count_decide(metrics.front(), *count, rules, known);
    if (count->kind.can_regress) std::rotate(metrics.data(), count, count + 1);
  }
  for (MetricChange& metric : metrics) {
    const bool is_cost = &metric == metrics.data();
    if (!is_cost && (metric.kind.witness == Witness::time || metric.kind.witness == Witness::count)) {
      metric.kind.can_regress = false;
      continue;
    }
    metric.is_suspect =
        metric.verdict == Verdict::inconclusive && metric.kind.can_regress &&
        change_of(metric) >= (is_cost ? rules.threshold : std::max(rules.threshold, glaring_change));
  }
}

bool is_decision_firm(const std::vector<MetricChange>& metrics, const Rules& rules, Circumstances known,
                      std::size_t rounds) {
  const MetricChange& cost = metrics.front();
  const bool is_by_count = cost.kind.witness == Witness::count;
  const bool may_time_tell = !cost.has_changed() || !(known.is_mostly_start_up || rules.is_hurried);
  if (is_by_count && may_time_tell && !is_count_decision_firm(cost, metrics.at(1), rules, rounds))
    return false;
  return std::ranges::all_of(metrics, [&](const MetricChange& metric) {
    if (!metric.kind.can_regress || metric.is_repeatable || metric.verdict == Verdict::same) return true;
    return rounds >= fewest_rounds_for_a_change && is_beyond_doubt(metric, rules.threshold);
  });
}

}  // namespace caseprof::compare
