#include "profilers/registry.hpp"

#include <algorithm>

#include "os/error.hpp"
#include "profilers/calls/calls_profiler.hpp"
#include "profilers/counters/counters_profiler.hpp"
#include "profilers/cpu/cpu_profiler.hpp"
#include "profilers/ftrace/ftrace_profiler.hpp"
#include "profilers/heap/heap_profiler.hpp"
#include "profilers/latency/latency_profiler.hpp"
#include "profilers/wall/wall_profiler.hpp"

namespace caseprof::profilers {

const std::vector<ProfilerKind>& profiler_kinds() {
  using Limit = BudgetKey::Limit;
  static const std::vector<ProfilerKind> kinds{
      {.name = "cpu",
       .prepare = prepare_cpu_profiler,
       .traits = {.follows_timed_loop = true, .attaches = true, .timing = Timing::cpu},
       .budget_keys = {{"cpu-time", Limit::time}}},
      {"wall", prepare_wall_profiler, {.attaches = true}},
      {.name = "heap",
       .prepare = prepare_heap_profiler,
       .traits = {.follows_timed_loop = true, .timing = Timing::none},
       .budget_keys = {{"allocations", Limit::count, "alloc_objects"},
                       {"allocated-bytes", Limit::size, "alloc_space"},
                       {"peak-bytes", Limit::size, "peak_space"},
                       {"leaked-bytes", Limit::size, "inuse_space"}},
       .make_exact = [](Settings& settings) { settings.heap_exact = true; }},
      {"calls",
       prepare_calls_profiler,
       {},
       tabulate_calls_rounds,
       {{"calls", Limit::count_by_function, "calls"}}},
      {"latency", prepare_latency_profiler, {}, tabulate_latency_rounds},
      {"ftrace", prepare_ftrace_profiler, {.attaches = true}, tabulate_ftrace_rounds},
      {"counters",
       prepare_counters_profiler,
       {.attaches = true, .timing = Timing::cpu},
       tabulate_counters_rounds},
  };
  return kinds;
}

const ProfilerKind& kind_of(std::string_view name) {
  const auto found = std::ranges::find(profiler_kinds(), name, &ProfilerKind::name);
  if (found == profiler_kinds().end())
    throw os::Error("there is no profiler called " + std::string(name) + ".");
  return *found;
}

std::vector<std::string> profiler_names() {
  std::vector<std::string> names;
  names.reserve(profiler_kinds().size());
  for (const ProfilerKind& kind : profiler_kinds()) names.emplace_back(kind.name);
  return names;
}

Traits traits_of(std::string_view name) { return kind_of(name).traits; }

std::unique_ptr<Profiler> prepare_profiler(std::string_view name, const Context& context) {
  return kind_of(name).prepare(context);
}

}  // namespace caseprof::profilers
