#pragma once

#include <cstdint>

namespace caseprof::os {

// What the kernel counts for every thread, and tells anybody through rusage.
struct TaskEvents {
  std::int64_t minor_faults = 0;
  std::int64_t major_faults = 0;
  std::int64_t context_switches = 0;

  TaskEvents& operator+=(const TaskEvents& more) {
    minor_faults += more.minor_faults;
    major_faults += more.major_faults;
    context_switches += more.context_switches;
    return *this;
  }
};

}  // namespace caseprof::os
