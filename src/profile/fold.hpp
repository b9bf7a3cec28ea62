#pragma once

#include <functional>

#include "profile/profile.hpp"

namespace caseprof::profile {

// The profile without the frames of some functions, whose own cost goes to their nearest caller that is left.
// A stack that has no other frames stays as it is.
Profile fold_into_callers(const Profile& profile, const std::function<bool(FunctionId)>& is_folded);
Profile without_inlined_frames(const Profile& profile);

}  // namespace caseprof::profile
