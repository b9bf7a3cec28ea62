#pragma once

#include <string>

#include "profile/profile.hpp"
#include "report/page.hpp"

namespace caseprof::report {

// A StoredProfile of web/viewer/types.js, packed: every frame, and the program's own code. It adds its
// functions to those of its part.
std::string packed_profile(const profile::Profile& profile, PageFunctions& functions,
                           const profile::Profile* known_own = nullptr);

}  // namespace caseprof::report
