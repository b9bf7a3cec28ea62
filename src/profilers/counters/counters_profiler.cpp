#include "profilers/counters/counters_profiler.hpp"

#include "os/error.hpp"

namespace caseprof::profilers {

std::unique_ptr<Profiler> prepare_counters_profiler(const Context& /*context*/) {
  throw os::Error("the counters profiler is not built yet.");
}

}  // namespace caseprof::profilers
