#pragma once

#include <sys/types.h>

#include <cstdint>
#include <limits>

namespace caseprof::record {

// The threads and the stretch of time that a profile is about. This one is the whole recording.
class Window {
 public:
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

  virtual ~Window() = default;

  // Whether any thread of the process can be in the window.
  virtual bool covers_process(pid_t /*pid*/) const { return true; }
  virtual bool covers_thread(pid_t pid, pid_t /*tid*/) const { return covers_process(pid); }
  // Each is `never` until it has happened.
  virtual std::int64_t start_ns() const { return 0; }
  virtual std::int64_t end_ns() const { return never; }

  virtual bool contains(pid_t pid, pid_t tid, std::int64_t time_ns) const {
    return covers_thread(pid, tid) && time_ns >= start_ns() && time_ns <= end_ns();
  }
};

}  // namespace caseprof::record
