#include "runner/budget_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "os/error.hpp"
#include "results/profile_file.hpp"

namespace caseprof::runner {
namespace {

bool counts_calls(const results::ProfileSummary& summary) {
  return std::ranges::any_of(summary.metrics, [](const profile::Metric& metric) {
    return metric.meaning.counts == profile::Counts::calls;
  });
}

// Empty if there is none.
std::string objection_to(const compare::Budget& budget, const symbols::Program& program,
                         const std::filesystem::path& case_folder, const results::CaseRecord& record) {
  const results::ProfileSummary* summary = record.summary_of(budget.profiler);
  if (budget.function.empty() || !budget.covers(record.id.name) || summary == nullptr ||
      !summary->has_stacks())
    return "";
  const formats::WantedFunction wanted(budget.function);
  const profile::Profile counted = results::read_stored_profile(case_folder, *summary);
  if (std::ranges::any_of(counted.functions(),
                          [&](const profile::Function& function) { return wanted.matches(function.name); }))
    return "";
  try {
    program.require(wanted, symbols::Observed::by_hooks);
    return "";
  } catch (const os::Error& error) {
    return fmt::format("cannot check the budget for calls to {} ({}): {}", budget.function, budget.origin,
                       error.what());
  }
}

}  // namespace

void add_counted_code(symbols::Program& program, const FinishedCase& finished) {
  if (std::ranges::none_of(finished.record.profiles, counts_calls)) return;
  if (finished.part) program.add(finished.part->program);
  if (finished.measurement) program.add(finished.measurement->recording().tree().program());
  for (const FinishedCase& pass : finished.later_passes) {
    if (pass.measurement) program.add(pass.measurement->recording().tree().program());
  }
}

void apply_budgets(std::span<const compare::Budget> budgets, const symbols::Program& program,
                   const std::filesystem::path& case_folder, results::CaseRecord& record) {
  if (record.status != results::Status::passed || record.facts.is_shared_work) return;
  compare::check_budgets(budgets, case_folder, record);
  std::vector<std::string> reasons{record.reason};
  for (const compare::Budget& budget : budgets)
    reasons.push_back(objection_to(budget, program, case_folder, record));
  if (std::ranges::all_of(std::span(reasons).subspan(1), &std::string::empty)) return;
  std::erase(reasons, "");
  record.status = results::Status::failed;
  record.reason = fmt::format("{}", fmt::join(reasons, "\n"));
}

}  // namespace caseprof::runner
