#include "report/terminal.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "os/error.hpp"
#include "text/safe_text.hpp"

namespace caseprof::report {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

namespace {

// A line of a program's output without its colour codes, and with spaces for its tabs.
std::string plain_output_line(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::string plain;
  while (!line.empty()) {
    const std::size_t end =
        line.starts_with("\x1b[") ? line.find_first_not_of("0123456789;", 2) : line.size();
    if (end < line.size() && (line[end] == 'm' || line[end] == 'K')) {
      line.remove_prefix(end + 1);
    } else {
      plain += line.front() == '\t' ? "    " : line.substr(0, 1);
      line.remove_prefix(1);
    }
  }
  return text::printable(plain);
}

}  // namespace

std::vector<std::string> plain_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(plain_output_line(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

Terminal::Terminal(int descriptor)
    : descriptor_(descriptor),
      is_terminal_(::isatty(descriptor) == 1),
      styled_(is_terminal_ && variable("NO_COLOR").empty() && variable("TERM") != "dumb") {}

std::optional<std::size_t> Terminal::columns() const {
  if (!is_terminal_) return std::nullopt;
  winsize size{};
  return ::ioctl(descriptor_, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string Terminal::paint(Colour colour, std::string_view text) const {
  return styled_ ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text) : std::string(text);
}

void Terminal::write_whole(std::string_view text) const {
  if (const int error = try_write(text); error != 0 && error != EPIPE)
    throw os::system_error("cannot write the output", error);
}

int Terminal::try_write(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor_, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {  // some CI runners hand out non-blocking pipes
      pollfd writable{descriptor_, POLLOUT};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

namespace {

std::string labelled(std::string message, std::string_view text) {
  const char* indent = " ";
  for (const std::string& line : plain_lines(text)) message += std::exchange(indent, "  ") + line + '\n';
  return message;
}

}  // namespace

void Terminal::warn(std::string_view text) const { write(labelled(paint(Colour::yellow, "warning:"), text)); }

void Terminal::hint(std::string_view text) const { write(labelled(paint(Colour::dim, "hint:"), text)); }

}  // namespace caseprof::report
