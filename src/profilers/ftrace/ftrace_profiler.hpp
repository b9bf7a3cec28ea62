#pragma once

#include <memory>

#include "profilers/profiler.hpp"
#include "profilers/round_sum.hpp"

namespace caseprof::profilers {

std::unique_ptr<Profiler> prepare_ftrace_profiler(const Context& context);
void tabulate_ftrace_rounds(const RoundSum& sum, results::ProfileSummary& summary);

}  // namespace caseprof::profilers
