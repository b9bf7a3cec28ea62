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
  std::int64_t inlined = 0;    // of `inclusive`, the part in which it was inlined into its caller
  std::uint32_t depth = 0;     // the most callers that it had
};

// One row per function name that has weight, largest self first.
std::vector<FunctionTotal> function_totals(const Profile& profile, std::size_t metric);
// Likewise, from the self cost of each stack, and with a name for each function.
std::vector<FunctionTotal> function_totals(const Profile& profile, const std::vector<std::int64_t>& self,
                                           const std::vector<std::string_view>& names);

}  // namespace caseprof::profile
