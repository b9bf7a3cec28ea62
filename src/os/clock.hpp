#pragma once

#include <cstdint>
#include <ctime>

namespace caseprof::os {

inline constexpr std::int64_t ns_per_second = 1'000'000'000;

constexpr std::int64_t to_ns(const timespec& time) { return time.tv_sec * ns_per_second + time.tv_nsec; }

// Every event of a recording is stamped on the monotonic clock.
inline std::int64_t now_ns(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return to_ns(time);
}

// The kernel's HZ, by which its coarse clocks advance.
inline int tick_frequency_hz() {
  timespec tick{};
  ::clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return static_cast<int>((ns_per_second + to_ns(tick) / 2) / to_ns(tick));
}

// The calendar time, as file systems stamp it, of a monotonic one.
inline std::int64_t calendar_ns(std::int64_t monotonic_ns) {
  return now_ns(CLOCK_REALTIME) - (now_ns() - monotonic_ns);
}

}  // namespace caseprof::os
