#pragma once

#include <functional>
#include <string>

namespace caseprof::runner {

// Tells whether a name contains a match of an RE2 regular expression. Throws on a bad one.
std::function<bool(const std::string&)> name_filter(const std::string& pattern);

}  // namespace caseprof::runner
