#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "profile/profile.hpp"

namespace caseprof::analysis {

// "Heaviest stack, with 82.9%: ... > parse > copy_text", given a cost for each StackId. Only the program's
// own frames count, and stacks of the same names are one. Empty if none that was seen has a cost.
std::string describe_heaviest_stack(const profile::Profile& profile, std::span<const std::int64_t> costs);

}  // namespace caseprof::analysis
