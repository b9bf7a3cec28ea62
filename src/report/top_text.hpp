#pragma once

#include <cstddef>
#include <string>

#include "profile/profile.hpp"

// Views of a profile's default metric for the terminal. All text is printable.
namespace caseprof::report {

struct TopLayout {
  std::size_t most_rows = 0;  // zero for all
  std::size_t columns = 0;    // that a line should fit in; zero for any number
};

// What was measured, how much of it, and the profile's notes.
std::string top_heading(const profile::Profile& profile, const std::string& title);

std::string top_functions(const profile::Profile& profile, bool by_inclusive, TopLayout layout);

// The costliest call paths, of which runs of calls that do not branch count as one.
std::string top_tree(const profile::Profile& profile, TopLayout layout);

// The callers and callees of every function that goes by this name. Throws, with near names, if there is
// none.
std::string top_neighbours(const profile::Profile& profile, const std::string& function, TopLayout layout);

}  // namespace caseprof::report
