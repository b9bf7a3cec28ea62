#include "compare/case_change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compare/cause.hpp"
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
      return series.after.front()->kind.can_regress && !series.after.front()->is_exact;
    });
    alpha = rules.alpha / static_cast<double>(rules.case_count * std::max<std::size_t>(noisy, 1));
    if (rules.is_paired) alpha *= share_of_look(rounds.after.size());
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

std::string status_doubt(const Side& before, const Side& after) {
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
  for (const Series& series : plan.all) {
    MetricChange& metric = change.metrics.emplace_back(judge_metric(series, rules.threshold, plan.alpha));
    metric.functions = function_changes(series, &FunctionShares::own, metric, names);
    metric.all_functions = function_changes(series, &FunctionShares::all, metric, names);
    metric.cause = find_cause(metric);
    drop_passing_functions(metric.functions, metric.cause);
    drop_passing_functions(metric.all_functions, metric.cause);
  }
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
    warnings.insert((holders.size() < all_rounds ? scope : "") + sentence_of(sum));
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
  if (!is_interim_look(rounds.after.size())) return false;
  const Plan plan(rounds, rules);
  return std::ranges::all_of(plan.all, [&](const Series& series) {
    MetricChange metric = judge_metric(series, rules.threshold, plan.alpha);
    if (!metric.kind.can_regress) return true;
    if (!is_beyond_doubt(metric, rules.threshold)) return false;
    if (metric.verdict != Verdict::same)
      metric.functions = function_changes(series, &FunctionShares::own, metric, names);
    return is_cause_settled(metric);
  });
}

}  // namespace caseprof::compare
