#pragma once

#include "profilers/profiler.hpp"

namespace caseprof::profilers {

// Where the CPU time went. The total is the kernel's own figure, with what no sample saw under [unsampled].
std::unique_ptr<Profiler> prepare_cpu_profiler(const Context& context);

}  // namespace caseprof::profilers
