#pragma once

#include "profilers/profiler.hpp"

namespace caseprof::profilers {

// How the warning about a short profile begins.
inline constexpr std::string_view too_few_samples = "Too few samples";
// With fewer, a share of one half is uncertain by more than ten points at two standard deviations.
inline constexpr std::int64_t enough_samples = 100;

// Where the CPU time went. The total is the kernel's own figure, with what no sample saw under [unsampled].
std::unique_ptr<Profiler> prepare_cpu_profiler(const Context& context);

}  // namespace caseprof::profilers
