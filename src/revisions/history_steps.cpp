#include "revisions/history_steps.hpp"

#include <algorithm>
#include <map>

#include "compare/case_change.hpp"

namespace caseprof::revisions {
namespace {

using Places = std::map<std::string, std::size_t>;  // by hash

// By date, but never before a parent: many commits may have one second, and clocks go wrong.
Places put_in_order(std::vector<const MeasuredCommit*>& commits) {
  std::map<std::string, const MeasuredCommit*> unplaced;
  for (const MeasuredCommit* each : commits) unplaced.emplace(each->commit.hash, each);
  std::ranges::stable_sort(commits, {}, [](const MeasuredCommit* each) { return each->commit.date; });
  std::vector<const MeasuredCommit*> ordered;
  for (const MeasuredCommit* each : commits) {
    const auto first_new = std::ssize(ordered);
    for (auto entry = unplaced.extract(each->commit.hash); entry;
         entry = unplaced.extract(ordered.back()->commit.parent))
      ordered.push_back(entry.mapped());
    std::reverse(ordered.begin() + first_new, ordered.end());
  }
  commits = std::move(ordered);
  Places places;
  for (const MeasuredCommit* each : commits) places.emplace(each->commit.hash, places.size());
  return places;
}

compare::Observation observation_of(const MeasuredCase& measured, compare::Names& names) {
  compare::Observation observation{.is_per_iteration = measured.is_per_iteration};
  for (const MeasuredMetric& metric : measured.metrics) {
    compare::Measure& measure =
        observation.measures.emplace_back(compare::Measure{metric.kind, metric.value, metric.is_exact});
    measure.repeats = metric.repeats;
    for (const MeasuredFunction& function : metric.functions)
      measure.shares.own.push_back(
          {names.intern({function.name}), function.self, function.inclusive, 0, function.depth, true});
  }
  return observation;
}

void locate(compare::Cause& cause, const MeasuredCase& measured, const std::string& metric_name) {
  for (const MeasuredMetric& metric : measured.metrics) {
    const auto found = std::ranges::find(metric.functions, cause.name, &MeasuredFunction::name);
    if (metric.kind.name == metric_name && found != metric.functions.end())
      std::tie(cause.file, cause.line) = std::tie(found->file, found->line);
  }
}

void add_steps(Timeline& timeline, Step place, const MeasuredCase& before, const MeasuredCase& after,
               double threshold) {
  compare::Names names;
  const compare::Observation then = observation_of(before, names);
  const compare::Observation now = observation_of(after, names);
  place.id = after.id;
  for (compare::MetricChange& metric :
       compare_case({{&then, 1}, {&now, 1}}, {.threshold = threshold}, names).metrics) {
    if (!metric.has_changed() || !metric.is_repeatable || !metric.kind.can_regress) continue;
    for (const MeasuredCase* side : {&before, &after}) {
      if (metric.cause) locate(*metric.cause, *side, metric.kind.name);
    }
    std::tie(place.kind, place.cost, place.cause) = std::tie(metric.kind, metric.cost, metric.cause);
    timeline.steps.push_back(place);
  }
}

const MeasuredCase* passed_case(const MeasuredCommit& commit, const results::CaseId& id) {
  const auto found = std::ranges::find(commit.cases, id, &MeasuredCase::id);
  return found == commit.cases.end() || found->metrics.empty() ? nullptr : &*found;
}

void find_steps(Timeline& timeline, double threshold) {
  const Places places = put_in_order(timeline.commits);
  const auto parent_of = [&](std::size_t place) -> std::optional<std::size_t> {
    const auto parent = places.find(timeline.commits[place]->commit.parent);
    if (parent == places.end() || parent->second >= place) return std::nullopt;
    return parent->second;
  };
  for (std::size_t place = 1; place < timeline.commits.size(); ++place) {
    const MeasuredCommit& commit = *timeline.commits[place];
    bool is_break = !parent_of(place);
    for (const MeasuredCase& after : commit.cases) {
      Step step{place};
      auto earlier = parent_of(place);
      for (; earlier && passed_case(*timeline.commits[*earlier], after.id) == nullptr;
           earlier = parent_of(*earlier))
        step.doubtful.insert(step.doubtful.begin(), *earlier);
      if (!earlier || after.metrics.empty()) continue;
      const MeasuredCommit& before = *timeline.commits[*earlier];
      is_break = is_break || before.compilers != commit.compilers;
      if (before.compilers == commit.compilers)
        add_steps(timeline, std::move(step), *passed_case(before, after.id), after, threshold);
    }
    if (is_break) timeline.breaks.push_back(place);
  }
}

}  // namespace

std::vector<Timeline> timelines_of(const std::vector<MeasuredCommit>& commits, double threshold) {
  std::map<Series, std::vector<const MeasuredCommit*>> by_series;
  for (const MeasuredCommit& commit : commits) by_series[commit.series].push_back(&commit);
  std::vector<Timeline> timelines;
  timelines.reserve(by_series.size());
  for (auto& [series, own] : by_series)
    find_steps(timelines.emplace_back(Timeline{series, std::move(own)}), threshold);
  return timelines;
}

}  // namespace caseprof::revisions
