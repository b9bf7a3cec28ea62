#pragma once

#include <memory>
#include <string_view>

#include "profilers/profiler.hpp"

namespace caseprof::profilers {

// Starts each note which says that the counts are too low.
inline constexpr std::string_view partly_counted = "Some calls were not counted";

std::unique_ptr<Profiler> prepare_calls_profiler(const Context& context);

}  // namespace caseprof::profilers
