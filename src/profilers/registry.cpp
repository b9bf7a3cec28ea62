#include <algorithm>
#include <array>

#include "os/error.hpp"
#include "profilers/cpu/cpu_profiler.hpp"
#include "profilers/heap/heap_profiler.hpp"
#include "profilers/profiler.hpp"
#include "profilers/wall/wall_profiler.hpp"

namespace caseprof::profilers {
namespace {

struct Entry {
  std::string_view name;
  std::unique_ptr<Profiler> (*prepare)(const Context&);
  bool can_follow_timed_loop = false;
};

constexpr std::array registry{
    Entry{"cpu", prepare_cpu_profiler, true},
    Entry{"wall", prepare_wall_profiler},
    Entry{"heap", prepare_heap_profiler, true},
};

}  // namespace

std::vector<std::string> profiler_names() {
  std::vector<std::string> names;
  names.reserve(registry.size());
  for (const Entry& entry : registry) names.emplace_back(entry.name);
  return names;
}

bool can_follow_timed_loop(std::string_view name) {
  return std::ranges::any_of(
      registry, [name](const Entry& entry) { return entry.name == name && entry.can_follow_timed_loop; });
}

std::unique_ptr<Profiler> prepare_profiler(std::string_view name, const Context& context) {
  for (const Entry& entry : registry) {
    if (entry.name == name) return entry.prepare(context);
  }
  throw os::Error("there is no profiler called " + std::string(name) + ".");
}

}  // namespace caseprof::profilers
