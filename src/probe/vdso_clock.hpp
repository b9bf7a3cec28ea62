#pragma once

#include <cstdint>
#include <ctime>

namespace caseprof::probe {

// A clock, straight from the kernel: tests mock clock_gettime, and count or fake its calls.
// Async-signal-safe.
std::int64_t kernel_time_ns(clockid_t clock = CLOCK_MONOTONIC);

}  // namespace caseprof::probe
