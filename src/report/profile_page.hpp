#pragma once

#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace caseprof::report {

// The viewer and one profile, as an HTML file that needs no other.
std::string profile_page(const profile::Profile& profile, std::string_view title);

}  // namespace caseprof::report
