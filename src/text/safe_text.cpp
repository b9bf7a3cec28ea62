#include "text/safe_text.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <clocale>
#include <cstring>
#include <cwchar>
#include <iterator>

namespace caseprof::text {
namespace {

// Tests eight bytes at a time: names of templates are long, and nearly always pass.
bool is_plain_ascii(std::string_view bytes) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    if ((((word - ' ' * ones) | (word + ones) | word) & 0x80 * ones) != 0) return false;
  }
  return std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

std::string_view entity_for(char byte) {
  return byte == '&' ? "&amp;" : byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : "&quot;";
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
  if (is_plain_ascii(bytes) || utf8::is_valid(bytes.begin(), bytes.end())) return text;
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
  const std::string text = printable(bytes);
  const auto is_special = [](char byte) { return byte == '&' || byte == '<' || byte == '>' || byte == '"'; };
  std::string markup;
  markup.reserve(text.size() + text.size() / 4);
  for (auto start = text.begin();; ++start) {
    const auto special = std::find_if(start, text.end(), is_special);
    markup.append(std::string_view(start, special));
    if (special == text.end()) return markup;
    markup += entity_for(*special);
    start = special;
  }
}

std::size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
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

}  // namespace caseprof::text
