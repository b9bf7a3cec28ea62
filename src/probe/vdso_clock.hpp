#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>

namespace caseprof::probe {

// Added to the monotonic clock, which is then the recorder's.
inline constinit std::atomic<std::int64_t> clock_shift_ns{0};

// A clock, straight from the kernel: tests mock clock_gettime, and count or fake its calls.
// Async-signal-safe.
std::int64_t kernel_time_ns(clockid_t clock = CLOCK_MONOTONIC);

}  // namespace caseprof::probe
