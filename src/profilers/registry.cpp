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
};

constexpr std::array registry{
    Entry{"cpu", prepare_cpu_profiler},
    Entry{"wall", prepare_wall_profiler},
    Entry{"heap", prepare_heap_profiler},
};

}  // namespace

std::vector<std::string> profiler_names() {
  std::vector<std::string> names;
  names.reserve(registry.size());
  for (const Entry& entry : registry) names.emplace_back(entry.name);
  return names;
}

std::unique_ptr<Profiler> prepare_profiler(std::string_view name, const Context& context) {
  for (const Entry& entry : registry) {
    if (entry.name == name) return entry.prepare(context);
  }
  throw os::Error("there is no profiler called " + std::string(name) + ".");
}

}  // namespace caseprof::profilers
