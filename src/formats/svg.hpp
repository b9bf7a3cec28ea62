#pragma once

#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace caseprof::formats {

// A self-contained flame graph of the default metric, with the profile's notes under the title.
std::string write_svg(const profile::Profile& profile, std::string_view title);

}  // namespace caseprof::formats
