#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "formats/byte_source.hpp"

namespace caseprof::formats {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

// At the fastest level. The same input always gives the same bytes.
std::string gzip(std::string_view bytes);

// The source that it returns throws std::runtime_error if the data is damaged.
ByteSource gunzipping(ByteSource packed);

// Throws std::runtime_error if the data is damaged, or unpacks to more than `max_bytes`.
std::string gunzip(std::string_view bytes, std::size_t max_bytes);

}  // namespace caseprof::formats
