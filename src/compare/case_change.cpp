#include "compare/case_change.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "compare/cause.hpp"
#include "compare/decision.hpp"
#include "compare/function_changes.hpp"
#include "compare/looks.hpp"
#include "results/notice_sums.hpp"

namespace caseprof::compare {
namespace {

bool both_passed(CaseRounds rounds) {
  return side_of(rounds.before).status == results::Status::passed &&
         side_of(rounds.after).status == results::Status::passed;
}

std::vector<const Measure*> measures_called(std::string_view name, std::span<const Observation> rounds) {
  std::vector<const Measure*> measures;
  for (const Observation& round : rounds) {
    if (const Measure* measure = round.find(name)) measures.push_back(measure);
  }
  return measures;
}

// Marking a timed loop may fail in some rounds only, and the others are then the true ones. False if only one
// side has such rounds.
bool keep_rounds_alike(Series& series) {
  const bool is_timed = std::ranges::any_of(series.before, &Measure::is_of_timed_loop);
  if (is_timed != std::ranges::any_of(series.after, &Measure::is_of_timed_loop)) return false;
  for (auto* side : {&series.before, &series.after})
    std::erase_if(*side,
                  [is_timed](const Measure* measure) { return measure->is_of_timed_loop != is_timed; });
  return true;
}

// The metrics that both sides have, and the chance that each one's interval may miss.
struct Plan {
  Plan(CaseRounds rounds, const Rules& rules) {
    for (const Measure& measure : rounds.after.front().measures) {
      Series series{measures_called(measure.kind.name, rounds.before),
                    measures_called(measure.kind.name, rounds.after)};
      if (!measure.repeats.empty() && rounds.before.front().counter != rounds.after.front().counter) continue;
      for (auto* side : {&series.before, &series.after})
        std::erase_if(*side,
                      [&](const Measure* each) { return each->repeats.empty() != measure.repeats.empty(); });
      // The first is the time that the benchmark reported, which holds either way.
      if (!series.before.empty() && !keep_rounds_alike(series) && !all.empty()) {
        unlike.push_back(measure.kind.name);
        continue;
      }
      series.is_paired = rules.is_paired && series.before.size() == rounds.after.size() &&
                         series.after.size() == rounds.before.size() &&
                         rounds.before.size() == rounds.after.size();
      if (!series.before.empty()) all.push_back(std::move(series));
    }
    const auto noisy = std::ranges::count_if(all, [](const Series& series) {
      const Measure& measure = *series.after.front();
      return measure.kind.can_regress && !measure.is_exact && measure.kind.witness != Witness::waiting;
    });
    alpha = rules.alpha / static_cast<double>(rules.case_count * std::max<std::size_t>(noisy, 1));
    if (rules.is_paired) alpha *= share_of_look(rounds.after.size());
  }

  const Series& series_of(const MetricChange& metric) const {
    return *std::ranges::find(all, metric.kind.name,
                              [](const Series& series) { return series.after.front()->kind.name; });
  }

  std::vector<Series> all;
  std::vector<std::string> unlike;  // left out, since one side's include the set-up
  double alpha = 0;
};

bool measure_the_same(const Observation& before, const Observation& after) {
  if (before.measures.empty() || after.measures.empty()) return false;
  const MetricKind& then = before.measures.front().kind;
  const MetricKind& now = after.measures.front().kind;
  return before.is_per_iteration == after.is_per_iteration && then.name == now.name && then.unit == now.unit;
}

// The test's own part of the time is what the samples show, or what its instructions must have taken.
bool is_mostly_start_up(std::span<const Observation> rounds) {
  constexpr double ns_per_instruction = 0.25;
  const std::vector<Measure>& first = rounds.front().measures;
  const auto count =
      std::ranges::find(first, Witness::count, [](const Measure& each) { return each.kind.witness; });
  if (rounds.front().is_per_iteration || count == first.end()) return false;
  double whole_ns = 0;
  double own_ns = 0;
  for (const Observation& round : rounds) {
    const Measure& time = round.measures.front();
    whole_ns += time.value;
    for (const FunctionShare& share : time.shares.own) own_ns += share.is_own ? share.self * time.value : 0;
  }
  return std::max(own_ns, count->value * ns_per_instruction * static_cast<double>(rounds.size())) <
         whole_ns / 2;
}

Circumstances circumstances_of(CaseRounds rounds) {
  const Observation& now = rounds.after.front();
  return {now.is_per_iteration, !now.code.empty() && now.code == rounds.before.front().code,
          is_mostly_start_up(rounds.after)};
}

// Without their functions.
std::vector<MetricChange> decided_metrics(const Plan& plan, CaseRounds rounds, const Rules& rules) {
  std::vector<MetricChange> metrics;
  metrics.reserve(plan.all.size());
  for (const Series& series : plan.all) metrics.push_back(judge_metric(series, rules.threshold, plan.alpha));
  decide(metrics, rules, circumstances_of(rounds));
  return metrics;
}

std::optional<Cause> cause_by_count(const std::vector<MetricChange>& metrics) {
  for (const MetricChange& metric : metrics) {
    if (metric.kind.witness == Witness::count && explains(metric, metrics.front())) return metric.cause;
  }
  return std::nullopt;
}

std::string status_doubt(const Side& before, const Side& after) {
  if (after.status == results::Status::interrupted && !after.reason.empty()) return after.reason;
  if (before.status == after.status) return fmt::format("{} in both", results::name_of(after.status));
  return fmt::format("{} before, {} now", results::name_of(before.status), results::name_of(after.status));
}

}  // namespace

Side side_of(std::span<const Observation> rounds) {
  auto odd = std::ranges::find_if(rounds, results::is_failure, &Observation::status);
  if (odd == rounds.end())
    odd = std::ranges::find_if(
        rounds, [](const Observation& round) { return round.status != results::Status::passed; });
  if (odd == rounds.end()) return {.rounds = rounds.size()};
  return {.status = odd->status, .reason = odd->reason, .rounds = rounds.size()};
}

CaseChange compare_case(CaseRounds rounds, const Rules& rules, const Names& names) {
  CaseChange change{.before = side_of(rounds.before), .after = side_of(rounds.after)};
  if (!both_passed(rounds)) {
    change.doubt = status_doubt(*change.before, *change.after);
    return change;
  }
  if (!measure_the_same(rounds.before.front(), rounds.after.front())) {
    change.doubt = "the two sides measure different things";
    return change;
  }
  change.is_per_iteration = rounds.after.front().is_per_iteration;
  const Plan plan(rounds, rules);
  change.metrics = decided_metrics(plan, rounds, rules);
  for (MetricChange& metric : change.metrics) {
    const Series& series = plan.series_of(metric);
    metric.functions = function_changes(series, &FunctionShares::own, metric, names);
    metric.all_functions = function_changes(series, &FunctionShares::all, metric, names);
    metric.cause = find_cause(metric);
    metric.likeliest = find_likeliest(metric);
    drop_passing_functions(metric.functions, metric.cause);
    drop_passing_functions(metric.all_functions, metric.cause);
  }
  if (MetricChange& cost = change.metrics.front();
      !cost.cause && (cost.cause = cause_by_count(change.metrics)))
    cost.likeliest.reset();
  change.verdict = change.metrics.front().verdict;
  change.doubt = change.metrics.front().doubt;

  std::set<std::string> warnings;
  results::NoticeTally notices;
  for (const auto side : {rounds.before, rounds.after}) {
    for (const Observation& round : side) {
      warnings.insert(round.warnings.begin(), round.warnings.end());
      notices.add("", round.notices);
    }
  }
  const std::size_t all_rounds = rounds.before.size() + rounds.after.size();
  for (const auto& [sum, holders] : notices.entries()) {
    const std::string scope = fmt::format("In {} of both builds' {} rounds: ", holders.size(), all_rounds);
    // Only a first round has counts.
    const bool is_of_some = holders.size() < all_rounds && sum.cause != results::NoticeCause::not_counted;
    warnings.insert((is_of_some ? scope : "") + sentence_of(sum));
  }
  const std::string& old_counter = rounds.before.front().counter;
  const std::string& new_counter = rounds.after.front().counter;
  if (!old_counter.empty() && !new_counter.empty() && old_counter != new_counter) {
    warnings.insert(fmt::format(
        "The counts are not compared, as they are from {} and from {}. Count both builds on one machine.",
        old_counter, new_counter));
  }
  if (!plan.unlike.empty()) {
    warnings.insert(
        fmt::format("Not compared: {}. One side was profiled in its timed loop and the other as a whole, "
                    "with its set-up. "
                    "Record both with --whole-case.",
                    fmt::join(plan.unlike, ", ")));
  }
  change.warnings.assign(warnings.begin(), warnings.end());
  return change;
}

bool is_settled(CaseRounds rounds, const Rules& rules, const Names& names) {
  if (!both_passed(rounds) || !measure_the_same(rounds.before.front(), rounds.after.front())) return true;
  const bool is_look = is_interim_look(rounds.after.size());
  if (!is_look && !rules.is_hurried) return false;
  const Plan plan(rounds, rules);
  std::vector<MetricChange> metrics = decided_metrics(plan, rounds, rules);
  // Only a count may be looked at any number of times.
  if (!is_look && metrics.front().kind.witness != Witness::count) return false;
  if (!is_decision_firm(metrics, rules, circumstances_of(rounds), rounds.after.size())) return false;
  for (MetricChange& metric : metrics) {
    if (!metric.has_changed()) continue;
    metric.functions = function_changes(plan.series_of(metric), &FunctionShares::own, metric, names);
    metric.cause = find_cause(metric);
  }
  return std::ranges::all_of(metrics, [&](const MetricChange& metric) {
    return !metric.kind.can_regress || is_cause_settled(metric) ||
           (&metric == metrics.data() && cause_by_count(metrics));
  });
}

}  // namespace caseprof::compare
