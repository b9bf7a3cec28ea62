#include "cli/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "cli/config_file.hpp"
#include "cli/values.hpp"
#include "os/error.hpp"
#include "profilers/registry.hpp"

namespace caseprof::cli {
namespace {

std::string variable_of(std::string_view option) {
  std::string variable = "CASEPROF_";
  for (const char letter : option) variable += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return variable;
}

Settings read_variables() {
  Settings settings;
  for (const OptionSpec& spec : option_specs()) {
    const std::string variable = variable_of(spec.name);
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr || *value == '\0') continue;
    Setting& setting = settings[std::string(spec.name)] = {.origin = variable, .place = Place::variable};
    std::istringstream values(value);
    const char separator = spec.value_name == several_paths  ? ':'
                           : spec.value_name == one_per_line ? '\n'
                                                             : '\0';
    for (std::string one; std::getline(values, one, separator);) setting.values.push_back(one);
  }
  return settings;
}

}  // namespace

Settings gather_settings(Settings flags) {
  // Merging keeps the entries that are already there.
  flags.merge(read_variables());
  flags.merge(read_config_file());
  return flags;
}

void withhold_private_variables() {
  for (const char* option : {"name", "suite", "no-index", "verdict-file", "pid-file", "shard", "suites"})
    ::unsetenv(variable_of(option).c_str());
}

// Unless the profilers were chosen in a place that counts more.
void add_implied_profilers(const Settings& settings, unsigned scope, capture::Choice& choice) {
  const auto chosen = settings.find("profile");
  for (const profilers::ProfilerKind& kind : profilers::profiler_kinds()) {
    const auto implying = settings.find(kind.implied_by);
    if (implying == settings.end() || implying->second.values.empty() ||
        std::ranges::count(choice.profilers, kind.name) > 0)
      continue;
    const bool is_in_scope =
        (std::ranges::find(option_specs(), kind.implied_by, &OptionSpec::name)->scope & scope) != 0;
    if (is_in_scope && (chosen == settings.end() || implying->second.place <= chosen->second.place))
      choice.profilers.emplace_back(kind.name);
  }
}

std::map<std::string, std::string> apply_settings(
    const Settings& settings, unsigned scope,
    const std::function<void(const AnySetter&, const std::string&)>& set) {
  std::map<std::string, std::string> given;
  for (const OptionSpec& spec : option_specs()) {
    const auto found = settings.find(spec.name);
    if (found == settings.end() || (spec.scope & scope) == 0) continue;
    for (const std::string& value : found->second.values) {
      try {
        set(spec.set, value);
      } catch (const BadValue& expected) {
        throw os::Error(
            fmt::format("{} is '{}', but must be {}.", found->second.origin, value, expected.what()));
      }
    }
    given[found->first] = join(found->second.values, "\n");
  }
  return given;
}

}  // namespace caseprof::cli
