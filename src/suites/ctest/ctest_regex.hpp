#pragma once

#include <optional>
#include <string_view>

namespace caseprof::suites {

// Whether the text contains a match of a regular expression in CMake's dialect; nothing for a malformed one.
std::optional<bool> cmake_regex_finds(std::string_view pattern, std::string_view text);

}  // namespace caseprof::suites
