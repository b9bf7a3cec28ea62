#pragma once

#include <cstdint>
#include <vector>

#include "profile/profile.hpp"

// The stacks of a profile as the tree that they are. Vectors are indexed by StackId.
namespace caseprof::profile {

inline std::vector<std::int64_t> self_by_stack(const Profile& profile, std::size_t metric) {
  std::vector<std::int64_t> self(profile.stacks().size());
  for (std::size_t sample = 0; sample < profile.samples().size(); ++sample)
    self[index_of(profile.samples()[sample].stack)] += profile.values(sample)[metric];
  return self;
}

inline std::vector<std::int64_t> with_callees(const Profile& profile, std::vector<std::int64_t> values) {
  for (std::size_t stack = values.size() - 1; stack > 0; --stack)
    values[index_of(profile.stacks()[stack].caller)] += values[stack];
  return values;
}

// Depth first and without recursion, over every stack but the empty one.
template <typename Enter, typename Leave>
void walk_stacks(const Profile& profile, Enter enter, Leave leave) {
  const std::size_t count = profile.stacks().size();
  std::vector<StackId> first_callee(count, StackId::empty);
  std::vector<StackId> next_sibling(count, StackId::empty);
  for (std::size_t stack = count - 1; stack > 0; --stack) {
    StackId& first = first_callee[index_of(profile.stacks()[stack].caller)];
    next_sibling[stack] = first;
    first = static_cast<StackId>(stack);
  }
  for (StackId stack = first_callee[0]; stack != StackId::empty;) {
    enter(stack);
    StackId next = first_callee[index_of(stack)];
    for (; next == StackId::empty && stack != StackId::empty; stack = profile[stack].caller) {
      leave(stack);
      next = next_sibling[index_of(stack)];
    }
    stack = next;
  }
}

}  // namespace caseprof::profile
