#pragma once

#include <string>

#include "profile/profile.hpp"

namespace caseprof::formats {

// A line "main;parse;lex 120" for each stack of the default metric. A semicolon in a name becomes a colon.
std::string write_folded(const profile::Profile& profile);

}  // namespace caseprof::formats
