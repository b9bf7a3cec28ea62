#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace caseprof::report {

enum class Colour : std::uint8_t { dim = 2, red = 31, green = 32, yellow = 33 };

// Printable, without the colour codes of a program's output.
std::vector<std::string> plain_lines(std::string_view text);

// One output stream, which may or may not be a terminal. Does not own the descriptor.
class Terminal {
 public:
  explicit Terminal(int descriptor);

  // Whether colour and cursor codes may be used: not on a pipe, with NO_COLOR or with TERM=dumb.
  bool styled() const { return styled_; }
  // Nothing unless it is a terminal.
  std::optional<std::size_t> columns() const;
  std::string paint(Colour colour, std::string_view text) const;
  // Unbuffered. A failure is ignored: the results do not depend on anyone listening.
  void write(std::string_view text) const { try_write(text); }
  // For output that is the result. Throws on any failure but a reader that has left.
  void write_whole(std::string_view text) const;
  // For standard error. Further lines are indented.
  void warn(std::string_view text) const;
  void hint(std::string_view text) const;

 private:
  // Zero, or the errno of the failure.
  int try_write(std::string_view text) const;

  int descriptor_;
  bool is_terminal_;
  bool styled_;
};

}  // namespace caseprof::report
