#include "profilers/ftrace/ftrace_profiler.hpp"

#include "os/error.hpp"

namespace caseprof::profilers {

std::unique_ptr<Profiler> prepare_ftrace_profiler(const Context& /*context*/) {
  throw os::Error("the ftrace profiler is not built yet.");
}

}  // namespace caseprof::profilers
