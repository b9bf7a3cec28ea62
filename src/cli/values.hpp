#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// Option values from text, whichever of flag, variable or file it came from.
namespace caseprof::cli {

// Its text says what was expected instead.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::chrono::nanoseconds parse_time(std::string_view text);
// In bytes. A number without a unit is in units of `plain_unit` bytes.
std::int64_t parse_size(std::string_view text, std::int64_t plain_unit);
std::int64_t parse_integer(std::string_view text, std::int64_t lowest, std::int64_t highest);
// "3%" is 0.03, as are "3" and "0.03".
double parse_share(std::string_view text);
bool parse_switch(std::string_view text);
std::string parse_choice(std::string_view text, const std::vector<std::string>& choices);
// `names` are in the order of the enumerators.
template <typename Enum>
Enum parse_enumerator(std::string_view text, const std::vector<std::string>& names) {
  return static_cast<Enum>(std::find(names.begin(), names.end(), parse_choice(text, names)) - names.begin());
}
// Comma-separated, without repeats.
std::vector<std::string> parse_choices(std::string_view text, const std::vector<std::string>& choices);
std::string parse_path(std::string_view text);
// Split as a POSIX shell does, with its quotes and backslashes, but nothing is expanded.
std::vector<std::string> parse_words(std::string_view text);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

}  // namespace caseprof::cli
