#pragma once

#include <cstdint>

namespace caseprof::wire {

inline std::uint64_t read_cycles() { return __builtin_ia32_rdtsc(); }

}  // namespace caseprof::wire
