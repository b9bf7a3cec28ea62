#pragma once

#include "profilers/profiler.hpp"

namespace caseprof::profilers {

// Where each thread's time went, running or not. A thread's total is the time for which it lived in the
// window.
std::unique_ptr<Profiler> prepare_wall_profiler(const Context& context);

}  // namespace caseprof::profilers
