#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "runner/finished_case.hpp"
#include "symbols/program.hpp"

namespace caseprof::runner {

// Why there are fewer rounds than were asked for.
struct Shortfall {
  results::Status status = results::Status::passed;
  std::string reason;
  results::Notices notices;
};

// The rounds of one case, on their way to one result.
class Rounds {
 public:
  // Each round can be read in `meanwhile` as soon as it is added, so none is lost if caseprof is killed. They
  // stay there if they are cut short and `folder` has a finished result.
  Rounds(const results::ResultFolder& folder, const results::ResultFolder& meanwhile,
         const results::CaseRecord& first);

  Rounds(const Rounds&) = delete;
  Rounds& operator=(const Rounds&) = delete;
  ~Rounds();

  // Writes rounds/<number>/, and returns it with the absolute path that it has until `store`. From any
  // thread, in any order.
  results::StoredCase add(std::size_t number, FinishedCase round);
  // Lets `amend` add to the folder and the record of the first round, and returns it as `add` did.
  results::StoredCase amend_first(
      const std::function<void(const std::filesystem::path&, results::CaseRecord&)>& amend);
  const results::CaseRecord& first() const { return rounds_.begin()->second.record; }
  bool empty() const { return rounds_.empty(); }
  // Stores them as one case with the worst status, once every `add` has returned. The folder that it returns
  // is absolute. Where only a record is wanted, the rounds after the first are packed.
  results::StoredCase store(const Shortfall& shortfall, const capture::Choice& choice,
                            std::span<const compare::Budget> budgets = {});
  // The first of those with the worst status, if that is a failure.
  std::optional<std::size_t> failed_round() const;

 private:
  void store_without_sum(const std::string& cause);
  results::StoredCase commit(const results::CaseRecord& record, bool is_cut_short);

  const results::ResultFolder& folder_;
  const results::ResultFolder& meanwhile_;
  results::CaseDraft draft_;
  std::mutex mutex_;
  symbols::Program program_;
  std::map<std::size_t, results::StoredCase> rounds_;  // their folders are relative to the draft
};

}  // namespace caseprof::runner
