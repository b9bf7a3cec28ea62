#pragma once

#include <chrono>
#include <optional>

#include "runner/case_runner.hpp"
#include "runner/session/cut.hpp"
#include "runner/session/stretch.hpp"

namespace caseprof::runner::session {

// One case of a session, from its first cut until its functions have their names.
class OpenCase {
 public:
  OpenCase(const SelectedCase& selected, capture::Choice choice, Reach reach)
      : selected_(selected),
        choice_(without_counting(std::move(choice))),
        reach_(choice_.current_thread_only ? Reach::main_thread : reach) {}

  const SelectedCase& selected() const { return selected_; }
  const capture::Choice& choice() const { return choice_; }
  Reach reach() const { return reach_; }
  StretchSum& sum_for(Activity activity) {
    return activity == Activity::timed ? timed_ : activity == Activity::repeats ? repeats_ : own_;
  }
  // Made on first use.
  const std::filesystem::path& draft(const results::ResultFolder& folder);
  bool has_draft() const { return draft_.has_value(); }

  // Takes what the helper says of it.
  void hear(const Cut& cut);
  // The first verdict stands.
  void judge(results::Status status, std::string reason);
  // For a case whose process went, or was told to stop, in the middle of it.
  void cut_short(results::Status status, std::string reason);
  bool was_interrupted() const { return status_ == results::Status::interrupted; }
  bool is_withdrawn() const { return is_withdrawn_; }
  bool has_failed() const { return status_ && is_failure(*status_); }

  // On the thread that pumps.
  FinishedCase name(const results::ResultFolder& folder, const CaseOptions& options);

  std::chrono::nanoseconds time_used{};  // of its limit, in the stretches that have ended
  std::string output;
  results::CaseRecord extras;  // of which the notices, the exit, the peak, the facts and the rows are kept
  std::unique_ptr<TimedPart> timed_loop;  // whose profiles it has taken

 private:
  const SelectedCase& selected_;
  capture::Choice choice_;
  Reach reach_;
  std::optional<results::CaseDraft> draft_;
  StretchSum own_;
  StretchSum timed_;
  StretchSum repeats_;
  std::optional<results::Status> status_;
  std::string reason_;
  bool is_withdrawn_ = false;
  std::int64_t repetitions_ = 0;  // zero unless all passed
  results::BenchmarkResult benchmark_;
};

}  // namespace caseprof::runner::session
