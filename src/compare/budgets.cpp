#include "compare/budgets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "analysis/heaviest_stack.hpp"
#include "analysis/main_thread.hpp"
#include "compare/observation.hpp"
#include "formats/wanted_function.hpp"
#include "profile/function_costs.hpp"
#include "results/profile_file.hpp"
#include "text/quantity.hpp"

namespace caseprof::compare {
namespace {

// The stacks that a budget is about.
struct BudgetedStacks {
  BudgetedStacks(profile::Profile source, const std::string& metric, const Budget& budget)
      : profile(std::move(source)),
        costs(analysis::measured_by_stack(profile, profile.find_metric(metric).value())) {
    if (budget.function.empty()) return;
    const auto total = [this] { return static_cast<double>(std::reduce(costs.begin(), costs.end())); };
    const double all = total();
    costs = profile::costs_of_functions(profile, std::move(costs),
                                        formats::WantedFunction(budget.function).matches_in(profile),
                                        profile::Extent::self);
    share = all == 0 ? 0 : total() / all;
  }

  profile::Profile profile;
  std::vector<std::int64_t> costs;
  double share = 1;  // of all that the profile holds
};

std::string why_unmeasured(const Budget& budget, const Observation& observation,
                           const results::CaseRecord& record) {
  std::vector<std::string> reasons = observation.warnings;
  if (const results::ProfileSummary* summary = record.summary_of(budget.profiler))
    results::add_new_texts(reasons, sentences_of(summary->notices));
  return fmt::format("{}", fmt::join(reasons, " "));
}

// Counts that are too low can show that a case is over its budget, but not that it is within it.
std::string doubt_about(const Budget& budget, const std::string& subject, const results::CaseRecord& record) {
  // A case's CPU time is the kernel's figure, whatever the samples miss.
  if (budget.metric.empty() && budget.function.empty()) return "";
  const results::ProfileSummary* summary = record.summary_of(budget.profiler);
  if (summary == nullptr) return "";
  const results::Notice* gap = find_notice(summary->notices, results::NoticeCode::incomplete);
  return gap == nullptr ? ""
                        : fmt::format("cannot check the budget for {} ({}). {}", subject, budget.origin,
                                      sentence_of(*gap));
}

// Empty if the case is within it.
std::string breach_of(const Budget& budget, const Observation& observation,
                      const std::filesystem::path& case_folder, const results::CaseRecord& record) {
  const std::string subject =
      budget.function.empty() ? budget.title : budget.title + " to " + budget.function;
  // A benchmark's cost is on the clock that it chose.
  const Measure* measure =
      budget.metric.empty() ? &observation.measures.front() : observation.find(budget.metric);
  if (measure == nullptr) {
    return fmt::format("cannot check the budget for {} ({}): it was not measured. {}", subject, budget.origin,
                       why_unmeasured(budget, observation, record));
  }
  if (measure->value <= budget.limit && budget.function.empty()) return doubt_about(budget, subject, record);
  std::optional<BudgetedStacks> stacks;
  if (!measure->kind.profiler.empty())
    stacks.emplace(results::read_stored_profile(case_folder, *record.summary_of(measure->kind.profiler)),
                   measure->kind.in_profile, budget);
  const double value = budget.function.empty() ? measure->value : measure->value * stacks.value().share;
  constexpr double rounding = 1 + 1e-9;
  if (value <= budget.limit * rounding) return doubt_about(budget, subject, record);
  const std::string heaviest =
      stacks ? analysis::describe_heaviest_stack(stacks->profile, stacks->costs) : "";
  return fmt::format(
      "over budget: {} {}{}, where {} allows {}{}", subject, text::format_quantity(value, measure->kind.unit),
      observation.is_per_iteration && (budget.metric.empty() || !measure->repeats.empty()) ? " per iteration"
                                                                                           : "",
      budget.origin, text::format_quantity(budget.limit, measure->kind.unit),
      heaviest.empty() ? "" : "\n" + heaviest);
}

}  // namespace

void check_budgets(std::span<const Budget> budgets, const std::filesystem::path& case_folder,
                   results::CaseRecord& record) {
  const auto covers = [&record](const Budget& budget) { return budget.covers(record.id.name); };
  if (record.status != results::Status::passed || std::ranges::none_of(budgets, covers)) return;
  Names names;
  const Observation observation = observe(case_folder, record, names);
  std::vector<std::string> breaches;
  for (const Budget& budget : budgets) {
    if (covers(budget)) breaches.push_back(breach_of(budget, observation, case_folder, record));
  }
  std::erase(breaches, "");
  if (breaches.empty()) return;
  record.status = results::Status::failed;
  record.reason = fmt::format("{}", fmt::join(breaches, "\n"));
}

}  // namespace caseprof::compare
