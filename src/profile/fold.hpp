#pragma once

#include <functional>

#include "profile/profile.hpp"

namespace caseprof::profile {

// The profile without the frames of some functions, whose own cost goes to their nearest caller that is left.
// A stack that has no other frames stays as it is.
Profile fold_into_callers(const Profile& profile, const std::function<bool(FunctionId)>& is_folded);
Profile without_inlined_frames(const Profile& profile);

// Gives `to` every stack of `from`, and returns their ids there. `new_name` may rename their functions.
using Renaming = std::function<std::string(std::string_view)>;
std::vector<StackId> copy_stacks(const Profile& from, Profile& to, const Renaming& new_name = {});

// Functions that come to bear one name become one.
Profile renamed(Profile profile, const Renaming& new_name);

}  // namespace caseprof::profile
