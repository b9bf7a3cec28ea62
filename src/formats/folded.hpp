#pragma once

#include <string>

#include "formats/line_reader.hpp"
#include "profile/profile.hpp"

namespace caseprof::formats {

// A line "main;parse;lex 120" for each stack of the default metric. A semicolon in a name becomes a colon.
std::string write_folded(const profile::Profile& profile);

bool is_folded_line(std::string_view line);

// Bad lines go to `lines`. Throws std::runtime_error on another encoding or format, or past a limit.
profile::Profile read_folded(LineReader& lines);

}  // namespace caseprof::formats
