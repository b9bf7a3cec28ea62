#pragma once

#include <sys/types.h>

namespace caseprof::probe {

// What pthread_getcpuclockid gives: a thread's precise CPU clock, which its whole process may use.
constexpr clockid_t cpu_clock_of(pid_t tid) {
  return static_cast<clockid_t>(~static_cast<unsigned>(tid) << 3 | 6);
}

}  // namespace caseprof::probe
