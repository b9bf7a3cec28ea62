#pragma once

#include "cli/settings.hpp"

namespace caseprof::cli {

// The settings of the nearest caseprof.toml, in this folder or above it; none if there is no such file.
Settings read_config_file();

}  // namespace caseprof::cli
