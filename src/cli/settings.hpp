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
// Throws on a bad value of an option within `scope`.
Options apply_settings(const Settings& settings, unsigned scope);

}  // namespace caseprof::cli
