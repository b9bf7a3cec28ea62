#pragma once

#include "profile/profile.hpp"

namespace caseprof::profile {

// Adds the samples of another execution. Peaks at different times do not add up, so the higher one stays.
void add_execution(Profile& total, Profile other);

}  // namespace caseprof::profile
