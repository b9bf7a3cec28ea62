#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "runner/counting.hpp"

namespace caseprof::runner {

// Holds the cases of a run that are yet to be counted, so that all CPUs can count while none is timed. Safe
// from any thread.
class CountQueue {
 public:
  using Continuation = std::function<void(FinishedCase)>;

  CountQueue(record::Workspace& workspace, const CaseOptions& options)
      : options_(options), counters_(workspace, options.choice.settings.counted) {}

  // Passes the case on, now or from a later call, with its counts if it is to have any. `input` is as it was
  // before the case ran.
  void add(const SelectedCase& selected, FinishedCase finished, const os::InputMark* input,
           Continuation then);
  void flush();

 private:
  struct Waiting {
    std::shared_ptr<Counting> counting;
    FinishedCase finished;
    Continuation then;
  };

  void count_waiting();

  const CaseOptions& options_;
  std::mutex mutex_;
  Counters counters_;
  std::vector<Waiting> waiting_;
};

}  // namespace caseprof::runner
