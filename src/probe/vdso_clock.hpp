#pragma once

#include <cstdint>

namespace caseprof::probe {

// The monotonic clock, straight from the kernel: tests mock clock_gettime, and count or fake its calls.
// Async-signal-safe.
std::int64_t kernel_time_ns();

}  // namespace caseprof::probe
