#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace caseprof::profile {

// The threads of a profile, with those of one name together but main threads apart from the rest.
struct ThreadGroups {
  std::vector<std::string> titles;     // the first is that of the first sample's thread
  std::vector<std::size_t> of_thread;  // indices in `titles`, by ThreadId
};

ThreadGroups group_threads(const Profile& profile);

// Whether views keep the profile's threads apart.
bool is_viewed_by_thread(const Profile& profile);

// The same samples, each under a root frame that is the title of its thread's group.
Profile under_thread_titles(const Profile& profile, const ThreadGroups& groups);

}  // namespace caseprof::profile
