#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "os/work_queue.hpp"
#include "runner/count_queue.hpp"
#include "runner/rounds.hpp"
#include "runner/run.hpp"

namespace caseprof::runner {

// Keeps the first exception of several threads.
class FirstError {
 public:
  void guard(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (!happened_.exchange(true)) error_ = std::current_exception();
    }
  }
  bool happened() const { return happened_; }
  // Only once the threads have been joined.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::atomic<bool> happened_ = false;
  std::exception_ptr error_;
};

// What the jobs of one run share. Its destructor waits for the analysis.
class Jobs {
 public:
  Jobs(record::Workspace& workspace, const RunOptions& options, const results::ResultFolder& folder,
       const Progress& progress, FirstError& error, StartUpTally& start_up, std::size_t count,
       std::size_t case_count);

  bool should_go_on() const;

  // Returns when its processes have ended; it is stored later.
  results::Status run(CaseRunner& runner, const SelectedCase& selected, const Scheduler::Turn& turn);

  // Each returns the worst status of its cases.
  results::Status run_session(session::FoundCases& found);
  results::Status run_shared(CaseRunner& alone, const SelectedCase& shared,
                             const std::vector<const SelectedCase*>& cases);

  // Once no job has a case left.
  void finish() { counts_.flush(); }

 private:
  // Whichever thread is last to let go of it stores the case.
  struct OpenRounds {
    OpenRounds(const Jobs& jobs, const results::CaseRecord& first)
        : rounds(jobs.folder_, *jobs.meanwhile_, first) {}

    Rounds rounds;
    Shortfall shortfall;
    std::atomic<std::size_t> users = 1;
  };

  using RunRound = std::function<std::optional<FinishedCase>(session::SessionRunner&, session::Plan)>;

  // A round returns the shared case, if that is to be stored.
  results::Status run_many(const SelectedCase& shared, const RunRound& run_round);
  results::Status store(FinishedCase finished);
  results::Status run_rounds(CaseRunner& runner, const SelectedCase& selected, const os::InputMark* input);
  void close(const std::shared_ptr<OpenRounds>& open, std::size_t done);
  void add_round(const std::shared_ptr<OpenRounds>& open, std::size_t number, FinishedCase round);
  void let_go(OpenRounds& open);

  record::Workspace& workspace_;
  const RunOptions& options_;
  const results::ResultFolder& folder_;
  std::optional<results::ResultFolder> meanwhile_;  // for rounds
  const Progress& progress_;
  FirstError& error_;
  StartUpTally& start_up_;
  std::atomic<std::size_t> unstarted_;  // cases
  CountQueue counts_;
  os::WorkQueue analysis_;
};

}  // namespace caseprof::runner
