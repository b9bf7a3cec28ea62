#pragma once

#include <memory>

#include "profilers/profiler.hpp"

namespace caseprof::profilers {

std::unique_ptr<Profiler> prepare_ftrace_profiler(const Context& context);

}  // namespace caseprof::profilers
