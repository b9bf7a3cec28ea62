#pragma once

#include <string_view>

namespace caseprof::results {

// These too start a warning for which says_counts_are_low holds.
inline constexpr std::string_view partly_sampled = "The samples miss part of the work";
inline constexpr std::string_view partly_spanned = "Some spans were not recorded";

}  // namespace caseprof::results
