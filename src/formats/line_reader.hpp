#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/byte_source.hpp"

namespace caseprof::formats {

// The lines of a text, however they end, and the record of those that could not be used.
class LineReader {
 public:
  explicit LineReader(ByteSource source);

  // Without a byte-order mark and trailing blanks, and valid until the next call. None at the end.
  std::optional<std::string_view> next();

  // Notes that the last line is skipped.
  void reject(std::string_view why);
  std::size_t rejected_count() const { return rejected_count_; }
  // A sentence for each of the first few, and one for the rest.
  std::vector<std::string> complaints() const;
  // Throws, naming the last line, unless this part of it is UTF-8.
  void require_utf8(std::string_view text) const;

 private:
  bool refill();

  ByteSource source_;
  std::string buffer_;
  std::string_view unread_;
  std::string_view line_;
  char line_end_ = '\n';
  std::size_t size_ = 0;
  std::size_t number_ = 0;
  std::size_t rejected_count_ = 0;
  std::vector<std::string> complaints_;
};

constexpr bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }

constexpr std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace caseprof::formats
