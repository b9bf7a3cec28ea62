#include "runner/session/watchdog.hpp"

#include <algorithm>
#include <csignal>

#include "os/newer_calls.hpp"
#include "os/proc.hpp"

namespace caseprof::runner::session {

using namespace std::chrono_literals;

void Watchdog::allow(std::optional<std::chrono::nanoseconds> time) {
  constexpr auto time_to_clean_up = 10s;
  left_ = is_overdue_ && time ? time_to_clean_up : time;
  looked_ = std::chrono::steady_clock::now();
}

bool Watchdog::is_time_over() {
  if (!left_) return false;
  const auto now = std::chrono::steady_clock::now();
  *left_ -= std::min<std::chrono::nanoseconds>(now - std::exchange(looked_, now), 100ms);
  return *left_ <= 0ns;
}

bool Watchdog::look_at(pid_t pid) {
  constexpr auto time_to_answer = 2s;
  if (!is_time_over()) return false;
  if (std::exchange(is_overdue_, true)) {
    for (const pid_t descendant : os::descendants_of(pid)) ::kill(descendant, SIGKILL);
    ::kill(pid, SIGKILL);
    left_.reset();
    return false;
  }
  os::signal_thread(pid, pid, SIGINT);
  left_ = time_to_answer;
  return true;
}

}  // namespace caseprof::runner::session
