#pragma once

#include <array>
#include <optional>
#include <string>

#include "os/descriptor.hpp"

namespace caseprof::os {

// Nothing, with errno set, if a read fails. It does not trust the size, which is zero for files in /proc.
inline std::optional<std::string> read_to_end(const Descriptor& file) {
  std::string content;
  std::array<char, 16384> chunk;
  for (;;) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(file.get(), chunk.data(), chunk.size()));
    if (count < 0) return std::nullopt;
    if (count == 0) return content;
    content.append(chunk.data(), static_cast<std::size_t>(count));
  }
}

}  // namespace caseprof::os
