#pragma once

#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace caseprof::formats {

// One of speedscope's sampled profiles for each metric. Stacks are in order of name, not of time.
std::string write_speedscope(const profile::Profile& profile, std::string_view title);

}  // namespace caseprof::formats
