#pragma once

#include <string>
#include <vector>

#include "formats/byte_source.hpp"
#include "profile/profile.hpp"

namespace caseprof::formats {

struct Imported {
  profile::Profile profile;
  std::vector<std::string> complaints;  // about lines that were skipped, or that could be read in two ways
};

// Folded stacks, `perf script` text or pprof, gzipped or not, told apart by their content. Throws
// std::runtime_error, with the cause as a clause, on anything else or if nothing in it is usable.
Imported read_any_format(const ByteSource& source);

}  // namespace caseprof::formats
