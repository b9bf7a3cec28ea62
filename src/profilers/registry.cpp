#include <algorithm>
#include <array>

#include "os/error.hpp"
#include "profilers/calls/calls_profiler.hpp"
#include "profilers/counters/counters_profiler.hpp"
#include "profilers/cpu/cpu_profiler.hpp"
#include "profilers/ftrace/ftrace_profiler.hpp"
#include "profilers/heap/heap_profiler.hpp"
#include "profilers/latency/latency_profiler.hpp"
#include "profilers/profiler.hpp"
#include "profilers/wall/wall_profiler.hpp"

namespace caseprof::profilers {
namespace {

struct Entry {
  std::string_view name;
  std::unique_ptr<Profiler> (*prepare)(const Context&);
  Traits traits;
};

constexpr std::array registry{
    Entry{"cpu", prepare_cpu_profiler, {.follows_timed_loop = true, .attaches = true, .timing = Timing::cpu}},
    Entry{"wall", prepare_wall_profiler, {.attaches = true}},
    Entry{"heap", prepare_heap_profiler, {.follows_timed_loop = true, .timing = Timing::none}},
    Entry{"calls", prepare_calls_profiler},
    Entry{"latency", prepare_latency_profiler},
    Entry{"ftrace", prepare_ftrace_profiler, {.attaches = true}},
    Entry{"counters", prepare_counters_profiler, {.attaches = true, .timing = Timing::cpu}},
};

const Entry& entry_of(std::string_view name) {
  const auto* found = std::ranges::find(registry, name, &Entry::name);
  if (found == registry.end()) throw os::Error("there is no profiler called " + std::string(name) + ".");
  return *found;
}

}  // namespace

std::vector<std::string> profiler_names() {
  std::vector<std::string> names;
  names.reserve(registry.size());
  for (const Entry& entry : registry) names.emplace_back(entry.name);
  return names;
}

Traits traits_of(std::string_view name) { return entry_of(name).traits; }

std::unique_ptr<Profiler> prepare_profiler(std::string_view name, const Context& context) {
  return entry_of(name).prepare(context);
}

}  // namespace caseprof::profilers
