#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace caseprof::formats {

// Fills some of the room, and returns how much: zero only at the end.
using ByteSource = std::function<std::size_t(std::span<char> room)>;

// These bytes, which must outlive it, and then those of `rest`.
inline ByteSource source_of(std::string_view bytes, ByteSource rest = {}) {
  return [bytes, rest = std::move(rest)](std::span<char> room) mutable -> std::size_t {
    if (bytes.empty()) return rest ? rest(room) : 0;
    const std::size_t count = bytes.copy(room.data(), room.size());
    bytes.remove_prefix(count);
    return count;
  };
}

// Shorter than `most` only at the end.
inline std::string take_bytes(const ByteSource& source, std::size_t most) {
  constexpr std::size_t step = std::size_t{1} << 16;
  std::string bytes;
  for (std::size_t count = 1; count > 0 && bytes.size() < most;) {
    const std::size_t known = bytes.size();
    bytes.resize(std::min(known + step, most));
    count = source(std::span(bytes).subspan(known));
    bytes.resize(known + count);
  }
  return bytes;
}

}  // namespace caseprof::formats
