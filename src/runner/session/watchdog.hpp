#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>

namespace caseprof::runner::session {

// Interrupts a process whose case is overdue, and kills it, with its descendants, if it does not answer.
class Watchdog {
 public:
  // None for no limit. Once a case is overdue, it gets only a short while between cuts.
  void allow(std::optional<std::chrono::nanoseconds> time);
  void reset() { *this = {}; }
  // Since `allow`. The time for which caseprof was stopped, as by Ctrl-Z, does not count.
  std::chrono::nanoseconds time_used();
  bool is_time_over();
  // True at the moment when it is.
  bool look_at(pid_t pid);
  bool is_overdue() const { return is_overdue_; }

 private:
  std::optional<std::chrono::nanoseconds> allowed_;
  std::chrono::nanoseconds used_{};
  std::chrono::steady_clock::time_point looked_;
  bool is_overdue_ = false;
};

}  // namespace caseprof::runner::session
