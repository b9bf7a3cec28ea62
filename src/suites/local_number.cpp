#include "suites/local_number.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <string>

namespace caseprof::suites {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && decimal_digits.find(text[at]) != std::string_view::npos;
}

std::string digits_in(std::string_view text) {
  std::string digits;
  std::ranges::copy_if(text, std::back_inserter(digits), [](char c) { return c >= '0' && c <= '9'; });
  return digits;
}

}  // namespace

std::optional<double> take_local_number(std::string_view& text) {
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  if (!is_digit_at(text, start)) return std::nullopt;
  std::size_t end = start;
  std::size_t point = std::string_view::npos;  // the last separator
  for (; is_digit_at(text, end) || (is_digit_at(text, end + 1) && text[end] != 'e'); ++end) {
    if (!is_digit_at(text, end)) point = end;
  }
  const bool has_exponent = is_digit_at(text, end + 1) ||
                            ((text.substr(end).starts_with("e+") || text.substr(end).starts_with("e-")) &&
                             is_digit_at(text, end + 2));
  const std::size_t exponent_end =
      has_exponent ? std::min(text.find_first_not_of(decimal_digits, end + 2), text.size()) : end;
  if (point == std::string_view::npos || (!has_exponent && end - point == 4)) point = end;
  const std::string plain = std::string(text.substr(0, start)) + digits_in(text.substr(0, point)) + "." +
                            digits_in(text.substr(point, end - point)) +
                            std::string(text.substr(end, exponent_end - end));
  text.remove_prefix(exponent_end);
  return std::strtod(plain.c_str(), nullptr);
}

std::int64_t local_integer(std::string_view text) {
  return std::strtoll(digits_in(text).c_str(), nullptr, 10);
}

double local_fraction(std::string_view text) {
  std::string plain(text);
  std::ranges::replace(plain, ',', '.');
  return std::strtod(plain.c_str(), nullptr);
}

}  // namespace caseprof::suites
