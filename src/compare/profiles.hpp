#pragma once

#include <string>

#include "compare/comparison.hpp"

namespace caseprof::compare {

// Two profiles, as one case with one round on each side. Throws if `before` lacks the default metric of
// `after`.
Comparison compare_profiles(profile::Profile before, const std::string& old_name, profile::Profile after,
                            const std::string& new_name, double threshold);

}  // namespace caseprof::compare
