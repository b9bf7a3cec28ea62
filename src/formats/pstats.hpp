#pragma once

#include <string>

#include "profile/profile.hpp"

namespace caseprof::formats {

// For Python's pstats, of the default metric: times in seconds, anything else as it is.
std::string write_pstats(const profile::Profile& profile);

}  // namespace caseprof::formats
