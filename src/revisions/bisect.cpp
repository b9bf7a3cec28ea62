#include "revisions/bisect.hpp"

#include <algorithm>
#include <set>

#include "compare/matching.hpp"

namespace caseprof::revisions {
namespace {

using compare::CaseChange;
using compare::MetricChange;
using compare::Verdict;

enum class Health : std::uint8_t { good, bad, unknown };

struct Finding {
  Health health = Health::unknown;
  const MetricChange* metric = nullptr;
};

const CaseChange* find_case(const compare::Comparison& comparison, const results::CaseId& id) {
  for (const bool is_loose : {false, true}) {
    const auto found = std::ranges::find_if(comparison.cases, [&](const CaseChange& change) {
      return change.id.occurrence == id.occurrence &&
             (is_loose ? compare::lasting_name(change.id.name) == compare::lasting_name(id.name)
                       : change.id.name == id.name);
    });
    if (found != comparison.cases.end()) return &*found;
  }
  return nullptr;
}

Finding examine(const Symptom& symptom, const compare::Comparison* comparison) {
  const CaseChange* change = comparison != nullptr ? find_case(*comparison, symptom.id) : nullptr;
  if (change == nullptr) return {};
  if (symptom.metric.empty())
    return {change->now_fails() ? Health::bad : change->metrics.empty() ? Health::unknown : Health::good};
  const auto metric = std::ranges::find(change->metrics, symptom.metric,
                                        [](const MetricChange& each) { return each.kind.name; });
  if (metric == change->metrics.end()) {
    // Waiting is only listed where it stands out.
    const bool is_waiting =
        !symptom.is_repeatable && !change->metrics.empty() && symptom.metric == compare::elapsed_time_name;
    return {is_waiting ? Health::good : Health::unknown};
  }
  if (symptom.is_repeatable && !metric->is_repeatable) return {};
  if (metric->verdict != Verdict::inconclusive)
    return {metric->verdict == Verdict::slower ? Health::bad : Health::good, &*metric};
  // Too noisy to be called the same, but shown to lack this regression.
  const auto& [estimate, interval] = metric->cost.change;
  const bool lacks_it =
      interval && interval->high < symptom.cost.change.value / 2 && estimate < comparison->rules.threshold;
  return {lacks_it ? Health::good : Health::unknown, &*metric};
}

class Search {
 public:
  Search(std::size_t commit_count, double threshold, const CompareCommits& compare_commits)
      : last_(commit_count - 1), threshold_(threshold), compare_commits_(compare_commits) {}

  // A case may have regressed more than once, so the search goes on from each culprit.
  void follow(Symptom symptom, const std::function<void(Culprit)>& on_found) {
    const double final_cost = symptom.cost.after;
    for (std::size_t reference = 0;;) {
      Culprit culprit = first_bad(symptom, reference);
      reference = culprit.first_bad;
      const bool has_more = !symptom.metric.empty() && reference < last_ &&
                            final_cost >= culprit.symptom.cost.after * (1 + threshold_);
      on_found(std::move(culprit));
      const Finding rest = has_more ? look(symptom, reference, last_) : Finding{};
      if (rest.health != Health::bad) return;
      symptom.cost = rest.metric->cost;
    }
  }

 private:
  Finding look(const Symptom& symptom, std::size_t reference, std::size_t commit) {
    seen_.emplace(reference, commit);
    return examine(symptom, compare_commits_(reference, commit));
  }

  Culprit first_bad(const Symptom& symptom, std::size_t reference) {
    std::size_t good = reference;
    std::size_t bad = last_;
    std::set<std::size_t> unknown;
    for (;;) {
      std::vector<std::size_t> open;
      for (std::size_t commit = good + 1; commit < bad; ++commit) {
        if (!unknown.contains(commit)) open.push_back(commit);
      }
      if (open.empty()) break;
      // What was compared for another symptom costs nothing.
      const auto known = std::ranges::find_if(open, [&](std::size_t commit) {
        return seen_.contains({reference, commit});
      });
      const std::size_t next = known != open.end() ? *known : open[open.size() / 2];
      const Health health = look(symptom, reference, next).health;
      if (health == Health::unknown) unknown.insert(next);
      if (health == Health::good) good = next;
      if (health == Health::bad) bad = next;
    }
    Culprit culprit{symptom, bad, {unknown.upper_bound(good), unknown.lower_bound(bad)}};
    if (const MetricChange* metric = look(symptom, reference, bad).metric) {
      culprit.symptom.cost = metric->cost;
      culprit.unit = metric->kind.unit;
      culprit.cause = metric->cause;
    }
    return culprit;
  }

  std::size_t last_;
  double threshold_;
  const CompareCommits& compare_commits_;
  std::set<std::pair<std::size_t, std::size_t>> seen_;
};

}  // namespace

std::vector<Symptom> symptoms_of(const compare::Comparison& comparison) {
  std::vector<Symptom> symptoms;
  for (const CaseChange& change : comparison.cases) {
    if (change.now_fails()) symptoms.push_back({change.id});
    for (const MetricChange& metric : change.metrics) {
      if (!metric.is_regression()) continue;
      // A count is quicker to follow than the time that it explains, and never undecided.
      const MetricChange* count = change.metric_of(compare::Witness::count);
      const bool goes_by_count = metric.kind.witness == compare::Witness::time && count != nullptr &&
                                 count->is_repeatable && compare::explains(*count, metric);
      const MetricChange& followed = goes_by_count ? *count : metric;
      symptoms.push_back({change.id, followed.kind.name, followed.is_repeatable, followed.cost});
    }
  }
  return symptoms;
}

void bisect(const std::vector<Symptom>& symptoms, std::size_t commit_count, double threshold,
            const CompareCommits& compare_commits, const std::function<void(Culprit)>& on_found) {
  Search search(commit_count, threshold, compare_commits);
  for (const Symptom& symptom : symptoms) search.follow(symptom, on_found);
}

}  // namespace caseprof::revisions
