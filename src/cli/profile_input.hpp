#pragma once

#include <string>

#include "cli/options.hpp"
#include "profile/profile.hpp"

namespace caseprof::cli {

struct ProfileInput {
  profile::Profile profile;  // its default metric is the chosen one
  std::string title;
};

// A file, "-", the folder of a case, or the sum of a result folder's cases. Prints a warning for each skipped
// line.
ProfileInput load_profile_input(const std::string& path, const Options& options);

}  // namespace caseprof::cli
