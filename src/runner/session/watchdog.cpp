#include "runner/session/watchdog.hpp"

#include <algorithm>
#include <csignal>

#include "os/newer_calls.hpp"
#include "os/proc.hpp"

namespace caseprof::runner::session {

using namespace std::chrono_literals;

void Watchdog::allow(std::optional<std::chrono::nanoseconds> time) {
  constexpr auto time_to_clean_up = 10s;
  allowed_ = is_overdue_ && time ? time_to_clean_up : time;
  used_ = {};
  looked_ = std::chrono::steady_clock::now();
}

bool Watchdog::is_time_over() { return allowed_ && time_used() >= *allowed_; }

std::chrono::nanoseconds Watchdog::time_used() {
  const auto now = std::chrono::steady_clock::now();
  return used_ += std::min<std::chrono::nanoseconds>(now - std::exchange(looked_, now), 100ms);
}

bool Watchdog::look_at(pid_t pid) {
  constexpr auto time_to_answer = 2s;
  if (!is_time_over()) return false;
  if (std::exchange(is_overdue_, true)) {
    for (const pid_t descendant : os::descendants_of(pid)) ::kill(descendant, SIGKILL);
    ::kill(pid, SIGKILL);
    allowed_.reset();
    return false;
  }
  os::signal_thread(pid, pid, SIGINT);
  allowed_ = used_ + time_to_answer;
  return true;
}

}  // namespace caseprof::runner::session
