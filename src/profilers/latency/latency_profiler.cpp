#include "profilers/latency/latency_profiler.hpp"

#include "os/error.hpp"

namespace caseprof::profilers {

std::unique_ptr<Profiler> prepare_latency_profiler(const Context& /*context*/) {
  throw os::Error("the latency profiler is not built yet.");
}

}  // namespace caseprof::profilers
