#pragma once

#include <cstdint>
#include <vector>

#include "profile/profile.hpp"

namespace caseprof::profile {

enum class Extent : std::uint8_t { self, inclusive };

// Of `costs`, by StackId, those of the stacks that end in one of the `functions`, by FunctionId; or, if
// inclusive, pass through one. The others are zero.
inline std::vector<std::int64_t> costs_of_functions(const Profile& profile, std::vector<std::int64_t> costs,
                                                    const std::vector<bool>& functions, Extent extent) {
  std::vector<bool> counts(costs.size());
  costs.front() = 0;
  for (std::size_t index = 1; index < costs.size(); ++index) {
    const Stack& stack = profile.stacks()[index];
    counts[index] = functions[index_of(profile[stack.frame].function)] ||
                    (extent == Extent::inclusive && counts[index_of(stack.caller)]);
    if (!counts[index]) costs[index] = 0;
  }
  return costs;
}

}  // namespace caseprof::profile
