#pragma once

#include <string_view>

#include "os/descriptor.hpp"
#include "os/mapping.hpp"

namespace caseprof::record {

// Memory to share with a tested process. It is in no folder, and cannot shrink.
struct SharedMemory {
  static constexpr std::string_view path_in_maps = "/memfd:caseprof (deleted)";

  explicit SharedMemory(std::size_t size);

  // Lengthens the file to at least this size, and maps so much of it anew. Empty if a limit forbids that.
  os::Mapping extend(std::size_t size) const;

  os::Descriptor descriptor;
  os::Mapping mapping;
};

}  // namespace caseprof::record
