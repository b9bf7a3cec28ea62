#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cli/options.hpp"

namespace caseprof::cli {

// Where an option was set. The earlier, the more it counts.
enum class Place : std::uint8_t { code, flag, variable, file_or_default };

// The values given for one option in one place.
struct Setting {
  std::string origin;  // for messages: "--jobs", "CASEPROF_JOBS", "jobs in caseprof.toml, line 3"
  std::vector<std::string> values;
  Place place = Place::file_or_default;
};
using Settings = std::map<std::string, Setting, std::less<>>;

// Each option from its flag, else from CASEPROF_<OPTION>, else from caseprof.toml.
Settings gather_settings(Settings flags);
// Removes the variables that describe this very command, so that a caseprof which it starts does not take
// them for its own. Only while there is one thread.
void withhold_private_variables();

// Hands each value of the options within `scope` to `set`, and returns them as run.json has them.
std::map<std::string, std::string> apply_settings(
    const Settings& settings, unsigned scope,
    const std::function<void(const AnySetter&, const std::string&)>& set);
void add_implied_profilers(const Settings& settings, unsigned scope, capture::Choice& choice);

// Throws on a bad value.
template <typename Options>
Options read_options(const Settings& settings, unsigned scope) {
  Options options;
  options.given =
      apply_settings(settings, scope, [&options](const AnySetter& setter, const std::string& value) {
        const auto set_in_group = [&]<typename Group>(Setter<Group> set) {
          if constexpr (std::is_base_of_v<Group, Options>) {
            set(options, value);
          } else {
            throw std::logic_error("a command takes an option whose group it lacks");
          }
        };
        std::visit(set_in_group, setter);
      });
  if constexpr (std::is_base_of_v<capture::Choice, Options>) add_implied_profilers(settings, scope, options);
  return options;
}

}  // namespace caseprof::cli
