#pragma once

#include <limits>

#include "formats/gzip.hpp"

namespace caseprof::formats {

inline std::string unpacked(std::string_view bytes) {
  return take_bytes(Gunzipper(source_of(bytes)).source(), std::numeric_limits<std::size_t>::max());
}

}  // namespace caseprof::formats
