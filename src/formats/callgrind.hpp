#pragma once

#include <string>

#include "profile/profile.hpp"

namespace caseprof::formats {

// For KCachegrind and callgrind_annotate, with every metric as an event.
std::string write_callgrind(const profile::Profile& profile);

}  // namespace caseprof::formats
