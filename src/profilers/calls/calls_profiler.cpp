#include "profilers/calls/calls_profiler.hpp"

#include "os/error.hpp"

namespace caseprof::profilers {

std::unique_ptr<Profiler> prepare_calls_profiler(const Context& /*context*/) {
  throw os::Error("the calls profiler is not built yet.");
}

}  // namespace caseprof::profilers
