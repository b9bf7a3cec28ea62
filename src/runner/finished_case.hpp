#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "compare/budgets.hpp"
#include "results/result_folder.hpp"
#include "runner/measurement.hpp"

namespace caseprof::runner {

// What a session's recording had of one case.
struct SessionPart {
  capture::NamedProfiles profiles;
  std::string output;
  std::int64_t iterations = 0;  // of its timed calls
  symbols::Program program;     // only if a budget needs it
};

// A case that has run. What is left takes time and needs no process, so it can overlap the next case.
struct FinishedCase {
  results::CaseDraft draft;
  results::CaseRecord record;
  std::unique_ptr<Measurement> measurement;  // none if it was not started, or was part of a session
  std::optional<SessionPart> part;
  std::vector<FinishedCase> later_passes;  // of which only the profiles are kept
  // Adds what other executions of the case have counted, if any did.
  std::function<void(const std::filesystem::path&, results::CaseRecord&)> store_counts;
  std::optional<std::chrono::nanoseconds> own_time;  // as its framework tells it

  bool has_run() const { return measurement || part; }
  // Completes the draft and the record, all but case.json.
  void write_profiles();
  results::StoredCase store(const results::ResultFolder& folder,
                            std::span<const compare::Budget> budgets = {}) &&;
};

}  // namespace caseprof::runner
