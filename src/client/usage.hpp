#pragma once

#include <sys/resource.h>

#include <ctime>

#include "probe/system_call.hpp"
#include "wire/sections.hpp"

namespace caseprof::client {

// Negative if there is no such clock.
inline std::int64_t read_clock(clockid_t clock) {
  timespec time{};
  return probe::system_call(SYS_clock_gettime, clock, &time) == 0 ? time.tv_sec * 1'000'000'000 + time.tv_nsec
                                                                  : -1;
}

inline rusage resources_of(int who) {
  rusage usage{};
  probe::system_call(SYS_getrusage, who, &usage);
  return usage;
}

inline wire::Usage usage_in(const rusage& usage) {
  const auto to_ns = [](timeval time) { return (time.tv_sec * 1'000'000 + time.tv_usec) * 1000; };
  return {.cpu_ns = to_ns(usage.ru_utime) + to_ns(usage.ru_stime),
          .has_events = 1,
          .system_ns = to_ns(usage.ru_stime),
          .minor_faults = usage.ru_minflt,
          .major_faults = usage.ru_majflt,
          .context_switches = usage.ru_nvcsw + usage.ru_nivcsw};
}

}  // namespace caseprof::client
