#pragma once

#include <string>
#include <string_view>

#include "formats/byte_source.hpp"
#include "profile/profile.hpp"

namespace caseprof::formats {

// Gzipped and fully symbolized.
std::string write_pprof(const profile::Profile& profile);

// For the first bytes of an unpacked file.
bool starts_like_pprof(std::string_view head);

// Each throws std::runtime_error, saying what is wrong, on anything but a profile.
profile::Profile read_unpacked_pprof(const ByteSource& source);
// Gzipped or not.
profile::Profile read_pprof(std::string_view bytes);

}  // namespace caseprof::formats
