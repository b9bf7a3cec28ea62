#include "runner/rounds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/files.hpp"
#include "results/json.hpp"
#include "results/packed_rounds.hpp"
#include "runner/budget_check.hpp"
#include "runner/round_sum.hpp"

namespace caseprof::runner {
namespace {

results::CaseRecord without_sum(const results::CaseRecord& round, const std::string& reason) {
  return {.id = round.id,
          .framework = round.framework,
          .program = round.program,
          .status = results::is_failure(round.status) ? round.status : results::Status::interrupted,
          .reason = "its rounds are kept in rounds/, but " + reason,
          .rerun = round.rerun,
          .facts = round.facts};
}

}  // namespace

Rounds::Rounds(const results::ResultFolder& folder, const results::ResultFolder& meanwhile,
               const results::CaseRecord& first)
    : folder_(folder),
      meanwhile_(meanwhile),
      draft_(meanwhile.shown_draft(without_sum(first, "caseprof has not added them up"))) {}

Rounds::~Rounds() {
  if (!rounds_.empty()) draft_.leave();
}

results::StoredCase Rounds::add(std::size_t number, FinishedCase round) {
  round.write_profiles();
  auto stored =
      results::ResultFolder::commit_round(draft_.path(), std::move(round.draft), round.record, number);
  const std::scoped_lock lock(mutex_);
  add_counted_code(program_, round);
  rounds_.emplace(number, stored);
  stored.folder = draft_.path() / stored.folder;
  return stored;
}

results::StoredCase Rounds::amend_first(
    const std::function<void(const std::filesystem::path&, results::CaseRecord&)>& amend) {
  results::StoredCase& round = rounds_.begin()->second;
  const std::filesystem::path folder = draft_.path() / round.folder;
  amend(folder, round.record);
  os::write_file_atomically(folder / results::case_file, results::write_case_json(round.record));
  return {folder, round.record, round.sections};
}

std::optional<std::size_t> Rounds::failed_round() const {
  const auto& [number, worst] = *std::ranges::max_element(
      rounds_, {}, [](const auto& round) { return results::severity(round.second.record.status); });
  return results::is_failure(worst.record.status) ? std::optional(number) : std::nullopt;
}

results::StoredCase Rounds::store(const Shortfall& shortfall, const capture::Choice& choice,
                                  std::span<const compare::Budget> budgets) {
  std::vector<const results::StoredCase*> parts;
  parts.reserve(rounds_.size());
  for (const auto& [number, round] : rounds_) parts.push_back(&round);
  results::CaseRecord record;
  try {
    record = sum_rounds(parts, draft_.path(), folder_, choice);
    if (const auto number = failed_round())
      record.reason = fmt::format("round {}: {}", *number, record.reason);
    if (shortfall.status == results::Status::interrupted && !results::is_failure(record.status)) {
      record.status = shortfall.status;
      record.reason = shortfall.reason;
    }
    add_notices(record.notices, shortfall.notices);
    apply_budgets(budgets, program_, draft_.path(), record);
  } catch (const std::runtime_error& error) {
    store_without_sum(error.what());
    throw;
  }
  if (choice.is_record_only)
    results::pack_rounds(draft_.path(), std::span(parts).subspan(1), folder_.draft());
  return commit(record, shortfall.status == results::Status::interrupted);
}

void Rounds::store_without_sum(const std::string& cause) {
  for (const std::filesystem::path& entry : results::entries_of(draft_.path())) {
    if (entry.filename() != results::rounds_folder && entry.filename() != results::case_file)
      std::filesystem::remove_all(entry);
  }
  os::write_file(draft_.path() / results::output_file, "");
  const results::CaseRecord& round = rounds_.at(failed_round().value_or(rounds_.begin()->first)).record;
  commit(without_sum(round, "could not be added up: " + cause), /*is_cut_short=*/true);
}

results::StoredCase Rounds::commit(const results::CaseRecord& record, bool is_cut_short) {
  const results::ResultFolder& place = is_cut_short && folder_.has_finished(record.id) ? meanwhile_ : folder_;
  results::StoredCase stored = place.commit(std::move(draft_), record);
  stored.folder = place.path() / stored.folder;
  return stored;
}

}  // namespace caseprof::runner
