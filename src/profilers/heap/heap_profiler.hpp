#pragma once

#include "profilers/profiler.hpp"

namespace caseprof::profilers {

// Starts each warning that a heap profile lacks some allocations.
inline constexpr std::string_view partly_observed = "Allocations were only partly observed";

// Who allocated, what is still live at the end, and what was live at the peak, of the blocks allocated in the
// window.
std::unique_ptr<Profiler> prepare_heap_profiler(const Context& context);

}  // namespace caseprof::profilers
