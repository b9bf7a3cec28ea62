#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "os/descriptor.hpp"

namespace caseprof::record {

// The kernel adds to `running_ns` at ticks and switches, and to the others when the thread gets a CPU. So
// they are exact while it is blocked, and cannot stay the same if it runs.
struct SchedulerCounts {
  std::int64_t running_ns = 0;
  std::int64_t runnable_ns = 0;
  std::int64_t turns = 0;

  bool operator==(const SchedulerCounts&) const = default;
};

struct TaskStatus {
  std::string name;
  char state = 0;  // as in proc(5)

  bool is_running() const { return state == 'R'; }
  bool is_stopped() const { return state == 'T' || state == 't'; }
  bool has_ended() const { return state == 'Z' || state == 'X'; }
};

// One thread's files in /proc, kept open while descriptors are plentiful: reading is far cheaper than
// opening. Each answer is empty, with errno set, if the thread has gone or the kernel refuses.
class TaskFiles {
 public:
  TaskFiles(pid_t pid, pid_t tid) : pid_(pid), tid_(tid) {}

  pid_t pid() const { return pid_; }
  pid_t tid() const { return tid_; }

  std::optional<SchedulerCounts> counts();
  std::optional<TaskStatus> status();
  std::optional<std::string> system_call() { return read(system_call_, "syscall"); }
  std::vector<pid_t> children();
  // Closes the files that an idle thread does not need. Growing the table of descriptors takes milliseconds.
  void keep_only_counts();

 private:
  std::optional<std::string> read(os::Descriptor& kept, const char* name) const;

  pid_t pid_;
  pid_t tid_;
  os::Descriptor counts_;
  os::Descriptor status_;
  os::Descriptor system_call_;
  os::Descriptor children_;
};

}  // namespace caseprof::record
