#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "profile/profile.hpp"

// The profiles that this process stored last, so that its page need not decode and analyse them again.
namespace caseprof::analysis {

struct ViewedProfile {
  profile::Profile whole;
  profile::Profile own;  // as `own_view_of` gives it
};

// Both are safe from any thread. A profile is known by the content of its file, which may have been replaced.
void remember_profile(std::string stored_bytes, std::shared_ptr<const ViewedProfile> viewed);
// Null if it is not among them.
std::shared_ptr<const ViewedProfile> recall_profile(std::string_view stored_bytes);

}  // namespace caseprof::analysis
