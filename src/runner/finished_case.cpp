#include "runner/finished_case.hpp"

#include <algorithm>

#include "os/files.hpp"
#include "runner/budget_check.hpp"

namespace caseprof::runner {

void FinishedCase::write_profiles() {
  if (measurement) measurement->write(draft.path(), record);
  if (part) {
    os::write_file(draft.path() / results::output_file, part->output);
    std::move(part->profiles).write(draft.path(), record);
    for (results::ProfileSummary& summary : record.profiles) summary.loop_iterations = part->iterations;
  }
  for (FinishedCase& pass : later_passes) {
    if (pass.measurement) pass.measurement->write(draft.path(), pass.record);
    for (results::ProfileSummary& summary : pass.record.profiles) summary.own_runs = pass.record.runs;
    record.facts.runs_share_process |= pass.record.facts.runs_share_process;
    std::ranges::move(pass.record.profiles, std::back_inserter(record.profiles));
  }
  if (store_counts) store_counts(draft.path(), record);
  if (record.status == results::Status::skipped) {
    for (results::ProfileSummary& profile : record.profiles)
      remove_notices(profile.notices, results::NoticeCode::few_samples);
  }
}

results::StoredCase FinishedCase::store(const results::ResultFolder& folder,
                                        std::span<const compare::Budget> budgets) && {
  write_profiles();
  symbols::Program program;
  add_counted_code(program, *this);
  apply_budgets(budgets, program, draft.path(), record);
  return folder.commit(std::move(draft), record);
}

}  // namespace caseprof::runner
