// CMake's dialect has ^ $ . [] () | * + ? and nothing else: no counts, no classes, and a backslash only
// makes the next byte literal. It is rewritten for RE2 with every literal spelled as a number.

#include "suites/ctest/ctest_regex.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <string>
#include <utility>

namespace caseprof::suites {
namespace {

std::string literal_byte(char byte) { return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte)); }

// Consumes what follows a "[". Within it a backslash is an ordinary byte, and so is a leading "]".
std::optional<std::string> translate_set(std::string_view& pattern) {
  std::string set = "[";
  if (pattern.starts_with('^')) {
    set += '^';
    pattern.remove_prefix(1);
  }
  const std::size_t end = pattern.find(']', 1);
  if (end == std::string_view::npos) return std::nullopt;
  for (std::size_t at = 0; at < end; ++at) {
    if (pattern[at] == '-' && at > 0 && at + 1 < end) {
      set += literal_byte(pattern[at - 1]) + '-' + literal_byte(pattern[at + 1]);
      ++at;
    } else {
      set += literal_byte(pattern[at]);
    }
  }
  pattern.remove_prefix(end + 1);
  return set + ']';
}

std::optional<std::string> translate_regex(std::string_view pattern) {
  std::string translated;
  bool may_repeat = false;
  while (!pattern.empty()) {
    const char byte = pattern.front();
    pattern.remove_prefix(1);
    if (std::string_view("*+?").find(byte) != std::string_view::npos) {
      if (!std::exchange(may_repeat, false)) return std::nullopt;
      translated += byte;
      continue;
    }
    may_repeat = byte != '(' && byte != '|';
    if (byte == '[') {
      const auto set = translate_set(pattern);
      if (!set) return std::nullopt;
      translated += *set;
    } else if (byte == '\\') {
      if (pattern.empty()) return std::nullopt;
      translated += literal_byte(pattern.front());
      pattern.remove_prefix(1);
    } else if (std::string_view("^$.()|").find(byte) != std::string_view::npos) {
      translated += byte;
    } else {
      translated += literal_byte(byte);
    }
  }
  return translated;
}

}  // namespace

std::optional<bool> cmake_regex_finds(std::string_view pattern, std::string_view text) {
  const auto translated = translate_regex(pattern);
  if (!translated) return std::nullopt;
  RE2::Options options(RE2::Latin1);
  options.set_dot_nl(true);
  options.set_log_errors(false);
  const RE2 expression(*translated, options);
  if (!expression.ok()) return std::nullopt;
  return RE2::PartialMatch({text.data(), text.size()}, expression);
}

}  // namespace caseprof::suites
