#include "formats/text.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <iterator>

namespace caseprof::formats {
namespace {

bool is_plain_ascii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

// Line separators, overrides of the writing direction, and the two characters that XML forbids.
bool disturbs_layout(char32_t code) {
  return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) || code == 0xfffe ||
         code == 0xffff;
}

std::size_t columns_of(char32_t code) {
  if (code < 0x80) return 1;
  static const locale_t unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = ::uselocale(unicode);
  const int columns = ::wcwidth(static_cast<wchar_t>(code));
  ::uselocale(previous);
  return columns < 0 ? 1 : columns;
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  // The space ends a sequence that was cut short, which replace_invalid would otherwise reject.
  std::string text(bytes);
  if (utf8::is_valid(bytes.begin(), bytes.end())) return text;
  text = utf8::replace_invalid(text + ' ');
  text.pop_back();
  return text;
}

std::string printable(std::string_view bytes) {
  if (is_plain_ascii(bytes)) return std::string(bytes);
  const std::string valid = valid_utf8(bytes);
  std::string text;
  for (auto next = valid.begin(); next != valid.end();) {
    const auto start = next;
    const std::uint32_t code = utf8::unchecked::next(next);
    if (code < ' ' || (code >= 0x7f && code < 0xa0)) {
      text += fmt::format("\\x{:02x}", code);
    } else if (disturbs_layout(code)) {
      text += fmt::format("\\u{:04x}", code);
    } else {
      text.append(start, next);
    }
  }
  return text;
}

std::string escape_markup(std::string_view bytes) {
  std::string markup;
  markup.reserve(bytes.size());
  for (const char byte : printable(bytes)) {
    switch (byte) {
      case '&':
        markup += "&amp;";
        break;
      case '<':
        markup += "&lt;";
        break;
      case '>':
        markup += "&gt;";
        break;
      case '"':
        markup += "&quot;";
        break;
      default:
        markup += byte;
    }
  }
  return markup;
}

std::size_t display_width(std::string_view text) {
  std::size_t columns = 0;
  for (auto next = text.begin(); next != text.end();) columns += columns_of(utf8::next(next, text.end()));
  return columns;
}

std::string clip(std::string_view text, std::size_t columns) {
  if (display_width(text) <= columns) return std::string(text);
  if (columns == 0) return {};
  auto end = text.begin();
  std::size_t used = 1;
  for (auto next = end; (used += columns_of(utf8::next(next, text.end()))) <= columns;) end = next;
  return std::string(text.begin(), end) + "…";
}

}  // namespace caseprof::formats
