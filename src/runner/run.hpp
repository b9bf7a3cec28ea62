#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runner/case_runner.hpp"

namespace caseprof::runner {

struct Shard {
  std::size_t number = 1;  // from 1
  std::size_t count = 1;
};

struct RunOptions {
  std::string framework = "auto";
  std::optional<std::string> filter;
  std::optional<Shard> shard;
  std::optional<std::size_t> jobs = 1;  // none for as many as suit the machine
  CaseOptions cases;
};

// All are called from any thread.
struct Progress {
  std::function<void(const results::CaseId&)> started;
  std::function<void(const results::StoredCase&)> stored;
  // In place of `stored`, for an interrupted case that has a finished result from an earlier run.
  std::function<void(const results::CaseId&)> kept_earlier;
};

// The selected cases of a command.
class Run {
 public:
  // Lists the cases. Throws if there are none to run.
  Run(const std::vector<std::string>& command, RunOptions options);

  const std::vector<suites::Case>& cases() const { return cases_; }
  // Throws if a chosen profiler cannot work here.
  void check_profilers();
  // Runs and stores the cases until they are done or caseprof is interrupted, and tells whether none failed.
  // If it throws, every case that could be stored has been.
  bool execute(const results::ResultFolder& folder, const Progress& progress);

 private:
  std::size_t job_count() const;

  RunOptions options_;
  record::Workspace workspace_;
  CaseRunner first_runner_;
  std::unique_ptr<suites::Suite> suite_;
  std::vector<suites::Case> cases_;
};

}  // namespace caseprof::runner
