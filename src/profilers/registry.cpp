#include "profilers/registry.hpp"

#include <algorithm>

#include "os/error.hpp"

namespace caseprof::profilers {

const ProfilerKind& kind_of(std::string_view name) {
  const auto found = std::ranges::find(profiler_kinds(), name, &ProfilerKind::name);
  if (found == profiler_kinds().end())
    throw os::Error("there is no profiler called " + std::string(name) + ".");
  return *found;
}

std::vector<std::string> profiler_names(bool (*is_wanted)(const ProfilerKind&)) {
  std::vector<std::string> names;
  for (const ProfilerKind& kind : profiler_kinds()) {
    if (is_wanted == nullptr || is_wanted(kind)) names.emplace_back(kind.name);
  }
  return names;
}

std::vector<std::string> usual_profilers() {
  return profiler_names([](const ProfilerKind& kind) { return kind.usual_in.cases; });
}

bool any_has(const std::vector<std::string>& names, bool Traits::*trait) {
  return std::ranges::any_of(names, [trait](const std::string& name) { return traits_of(name).*trait; });
}

Traits traits_of(std::string_view name) { return kind_of(name).traits; }

std::unique_ptr<Profiler> prepare_profiler(std::string_view name, const Context& context) {
  return kind_of(name).prepare(context);
}

}  // namespace caseprof::profilers
