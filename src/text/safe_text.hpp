#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace caseprof::text {

// Invalid sequences become U+FFFD.
std::string valid_utf8(std::string_view bytes);

// One line of valid UTF-8, with control characters spelled out, as in "\x1b".
std::string printable(std::string_view bytes);

// Printable, and safe as text or in a quoted attribute of XML or HTML.
std::string escape_markup(std::string_view bytes);

// The columns that printable text takes in a fixed-width font.
std::size_t display_width(std::string_view text);

// Printable text, cut with an ellipsis if it takes more than `columns`.
std::string clip(std::string_view text, std::size_t columns);

// 64-bit FNV-1a. Unlike std::hash it is the same everywhere, which stored names rely on.
constexpr std::uint64_t stable_hash(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace caseprof::text
