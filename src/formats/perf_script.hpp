#pragma once

#include "formats/line_reader.hpp"
#include "profile/profile.hpp"

namespace caseprof::formats {

// Whether only `perf script` would print it.
bool is_perf_script_line(std::string_view line);

// One metric for each event, with samples weighted by their periods. Bad lines go to `lines`. Throws
// std::runtime_error on another encoding, or past a limit.
profile::Profile read_perf_script(LineReader& lines);

}  // namespace caseprof::formats
