#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/capture.hpp"
#include "record/timed/timed_loop.hpp"
#include "suites/suite.hpp"

namespace caseprof::runner {

// A second capture of a benchmark, of its timed loop alone. Whether it can stand in for the whole case's is
// known only at the end.
class TimedPart {
 public:
  // With an `obstacle` known beforehand, nothing is marked.
  TimedPart(record::Recording& recording, capture::Choice choice, const suites::LoopSymbols& symbols,
            std::size_t loop_threads, std::optional<std::string> obstacle);

  // The obstacle, if marking went on for long enough that it may have distorted one of these results.
  std::optional<std::string> spoiled(const std::vector<results::BenchmarkResult>& reported) const;
  // Takes in the report of the process that has just ended.
  void add_report(const suites::Verdict& verdict);
  // Puts its profiles in place of the whole case's. If it cannot, it returns the obstacle.
  std::optional<std::string> stop_and_replace(capture::Capture& whole, const profilers::Charge& whole_charge);

 private:
  std::optional<std::string> obstacle() const { return loop_ != nullptr ? loop_->obstacle() : obstacle_; }

  std::optional<std::string> obstacle_;
  record::TimedLoop* loop_ = nullptr;
  std::optional<capture::Capture> capture_;
  record::TimedStretches::Totals reported_so_far_;
  double iterations_ = 0;
  bool has_unreported_time_ = false;
};

}  // namespace caseprof::runner
