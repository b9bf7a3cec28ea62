#pragma once

#include <memory>

#include "profilers/profiler.hpp"
#include "profilers/round_sum.hpp"

namespace caseprof::profilers {

std::unique_ptr<Profiler> prepare_counters_profiler(const Context& context);
void tabulate_counters_rounds(const RoundSum& sum, results::ProfileSummary& summary);

}  // namespace caseprof::profilers
