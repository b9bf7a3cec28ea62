#pragma once

#include "profile/profile.hpp"

namespace caseprof::profilers {

// Calls a [futex] a [mutex], a [condition] or a [join] where its callers show which.
profile::Profile with_futex_kinds(profile::Profile profile);

}  // namespace caseprof::profilers
