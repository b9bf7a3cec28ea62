#pragma once

#include <functional>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "runner/case_runner.hpp"
#include "runner/scheduler.hpp"
#include "runner/selection.hpp"
#include "runner/session/found_cases.hpp"
#include "runner/session/session_runner.hpp"
#include "runner/shared_processes.hpp"

namespace caseprof::runner {

struct RunOptions : SelectionOptions {
  std::optional<std::size_t> jobs = 1;  // none for as many as suit the machine
  std::optional<std::size_t> rounds;    // none for one run that is not kept as a round
  bool one_process = false;
  CaseOptions cases;
  bool counts_if_possible = false;  // nobody asked for the counts, so Valgrind may be missing
  Sessions sessions = Sessions::run_once;
  std::optional<session::Guest> guest;  // whose session is followed, in place of running the command
};

// All are called from any thread.
struct Progress {
  std::function<void(const results::CaseId&)> started;
  // For a case that failed in one of its rounds, the folder is that round's.
  std::function<void(const results::StoredCase&)> stored;
  // In place of `stored`, for an interrupted case that has a finished result from an earlier run.
  std::function<void(const results::CaseId&)> kept_earlier;
  // Cases that a session has listed.
  std::function<void(const std::vector<results::CaseId>&)> found;
  // In place of `stored`, for a case that another recorder stores.
  std::function<void(const results::CaseId&)> withdrawn;
  // Before `stored`, for a case that passed but for its budgets.
  std::function<void(const results::CaseRecord&)> over_budget = [](const results::CaseRecord&) {};
  // After `stored`, for work that could wait, unless many finished cases are still to be stored.
  std::function<void(const results::StoredCase&)> has_time_for = [](const results::StoredCase&) {};
};

// The selected cases of some commands.
class Run {
 public:
  // Lists the cases. Throws if there are none to run.
  Run(const std::vector<std::vector<std::string>>& commands, RunOptions options);

  const Selection& selection() const { return selection_; }
  const std::vector<SelectedCase>& cases() const { return selection_.cases; }
  // A warning for each budget that covers no case of a complete run. With a session, that is known after it.
  std::vector<std::string> idle_budgets() const;
  // Throws if the wrapper or a chosen profiler cannot work here.
  void check_profilers();
  struct Result {
    bool none_failed = false;
    std::size_t removed_cases = 0;  // earlier results that the suites no longer list
  };
  // Runs and stores the cases until they are done or caseprof is interrupted. If it throws, every case that
  // could be stored has been. Only once.
  Result execute(const results::ResultFolder& folder, const Progress& progress);
  // What the user is to be told at the end.
  std::vector<std::string> notes();

 private:
  std::size_t processor_count() const;
  std::size_t job_count() const;
  const std::vector<SelectedCase>& turns() const { return options_.one_process ? shared_.turns : cases(); }
  bool run_jobs(const results::ResultFolder& folder, const Progress& progress);

  RunOptions options_;
  record::Workspace workspace_;
  CaseRunner first_runner_;
  std::future<void> rings_opened_;  // after the runner, because mapping them holds up the start of processes
  Selection selection_;
  std::map<const SelectedCase*, session::FoundCases> sessions_;
  SharedProcesses shared_;
  StartUpTally start_up_;
  Scheduler scheduler_;
};

}  // namespace caseprof::runner
