#pragma once

#include <cstdint>

namespace caseprof::wire {

// The kernel lists this among its clock sources only while the counter is steady and alike on all CPUs.
inline constexpr const char* cycle_clock_source = "tsc";

inline std::uint64_t read_cycles() { return __builtin_ia32_rdtsc(); }

}  // namespace caseprof::wire
