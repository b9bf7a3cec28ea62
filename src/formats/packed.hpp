#pragma once

#include <string>
#include <string_view>

namespace caseprof::formats {

// Gzipped, in base 64, for web/common/packed.js to read.
std::string packed(std::string_view bytes);

}  // namespace caseprof::formats
