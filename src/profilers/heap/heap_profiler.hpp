#pragma once

#include "profilers/profiler.hpp"

namespace caseprof::profilers {

// Who allocated, what is still live at the end, and what was live at the peak, of the blocks allocated in the
// window.
std::unique_ptr<Profiler> prepare_heap_profiler(const Context& context);

}  // namespace caseprof::profilers
