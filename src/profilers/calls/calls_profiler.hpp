#pragma once

#include <memory>

#include "profilers/profiler.hpp"

namespace caseprof::profilers {

std::unique_ptr<Profiler> prepare_calls_profiler(const Context& context);

}  // namespace caseprof::profilers
