#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/byte_source.hpp"

namespace caseprof::formats {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
inline constexpr std::string_view known_formats =
    "caseprof reads folded stacks, `perf script` text and pprof";

// The lines of a text, however they end, and the record of those that could not be used.
class LineReader {
 public:
  explicit LineReader(ByteSource source);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  // Without a byte-order mark and trailing blanks, and valid until the next call. None at the end.
  std::optional<std::string_view> next();

  // Before the first `next`: the start of the text, from which to learn its layout. Only whole lines.
  LineReader preview() const;

  // Notes that the last line is used. It `is_distinctive` if no other format is likely to have such a line.
  void accept(bool is_distinctive) {
    ++used_count_;
    distinctive_count_ += is_distinctive ? 1 : 0;
  }
  // Notes that the last line is skipped. Throws once many lines show that the text has another format.
  void reject(std::string_view why);
  // Throws if the lines that were used may have fitted by chance.
  void require_fitting_format() const;
  // Tells the user about the last line, which is used.
  void remark(std::string_view text);
  std::size_t rejected_count() const { return rejected_count_; }
  // A sentence for each of the first few, one for the rest, and the remarks.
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
  std::size_t used_count_ = 0;
  std::size_t distinctive_count_ = 0;
  std::size_t rejected_count_ = 0;
  std::vector<std::string> remarks_;
  std::vector<std::string> complaints_;
};

constexpr bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }

constexpr std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace caseprof::formats
