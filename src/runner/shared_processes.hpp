#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "runner/case_runner.hpp"

namespace caseprof::runner {

// How --one-process divides a selection.
struct SharedProcesses {
  std::vector<SelectedCase> turns;  // each [session], and the cases that run alone
  std::map<results::CaseId, std::vector<const SelectedCase*>> members;  // of each [session]
  std::vector<std::string> omissions;                                   // why a suite has none
};

// Each suite gets up to `jobs` processes. The cases must outlive the result.
SharedProcesses share_processes(const std::vector<SelectedCase>& cases, const CaseOptions& options,
                                const std::optional<Shard>& shard, std::size_t jobs);

// What starting a program anew for each case has cost. Safe from any thread.
class StartUpTally {
 public:
  void add(const SelectedCase& selected, const FinishedCase& finished);
  // Empty unless that was most of the time.
  std::string advice() const;

 private:
  std::mutex mutex_;
  std::map<const suites::Suite*, std::chrono::nanoseconds> first_;
  std::chrono::nanoseconds later_{};
  std::chrono::nanoseconds whole_{};
};

}  // namespace caseprof::runner
