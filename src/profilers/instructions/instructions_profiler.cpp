// Exact counts by stack. It watches no execution of the others': the runner has the case run again for it.

#include "os/error.hpp"
#include "profilers/registry.hpp"

namespace caseprof::profilers {
namespace {

std::unique_ptr<Profiler> refuse_window(const Context& /*context*/) {
  throw os::Error(
      "it runs a whole case again under Valgrind, which only `caseprof run` and `compare` can do.");
}

}  // namespace

extern const ProfilerKind instructions_profiler_kind{
    .name = "instructions",
    .prepare = refuse_window,
    .traits = {.is_counted_apart = true, .timing = Timing::none},
    .usual_in = {.comparisons = true},
    .budget_keys = {{"instructions", BudgetLimit::count, "instructions"}},
    .implied_by = "count"};

}  // namespace caseprof::profilers
