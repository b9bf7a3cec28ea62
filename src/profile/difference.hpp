#pragma once

#include "profile/profile.hpp"

// Profiles that are one profile less another, and so have negative values.
namespace caseprof::profile {

bool is_difference(const Profile& profile, std::size_t metric);
bool has_differences(const Profile& profile);

// In place of each such metric, NAME_increase and then NAME_decrease, neither of them negative. Stacks of the
// same names offset each other first, whatever their lines and threads.
Profile split_differences(const Profile& profile);

}  // namespace caseprof::profile
