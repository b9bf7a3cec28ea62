#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace caseprof::profile {

struct FunctionTotal {
  std::string name;
  std::int64_t self = 0;
  std::int64_t inclusive = 0;  // a recursive function counts once per stack
};

// One row per function name that has weight, largest self first.
std::vector<FunctionTotal> function_totals(const Profile& profile, std::size_t metric);

}  // namespace caseprof::profile
