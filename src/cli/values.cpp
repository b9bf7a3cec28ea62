#include "cli/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "os/text.hpp"
#include "wire/switch_text.hpp"

namespace caseprof::cli {
namespace {

// A number that is not negative, if the text starts with one, and the rest.
std::pair<std::optional<double>, std::string_view> split_quantity(std::string_view text) {
  text = os::trim(text);
  double number = 0;
  const auto [unit_start, error] =
      std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (error != std::errc() || !(number >= 0)) return {};
  return {number, os::trim({unit_start, text.end()})};
}

}  // namespace

std::chrono::nanoseconds parse_time(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 8> units{{{"ns", 1},
                                                                      {"us", 1e3},
                                                                      {"µs", 1e3},
                                                                      {"ms", 1e6},
                                                                      {"s", 1e9},
                                                                      {"m", 60e9},
                                                                      {"min", 60e9},
                                                                      {"h", 3600e9}}};
  constexpr double longest_ns = 1000 * 3600e9;
  const auto [number, unit] = split_quantity(text);
  if (number == 0.0 && unit.empty()) return {};
  for (const auto& [name, ns] : units) {
    if (!number || name != unit) continue;
    if (*number * ns > longest_ns) throw BadValue("a time of at most 1000h");
    return std::chrono::nanoseconds(std::llround(*number * ns));
  }
  throw BadValue("a time with its unit, like 500ms, 30s or 2m");
}

std::int64_t parse_size(std::string_view text, std::int64_t plain_unit) {
  constexpr double kib = 1024;
  const std::array<std::pair<std::string_view, double>, 11> units{{{"", static_cast<double>(plain_unit)},
                                                                   {"B", 1},
                                                                   {"K", kib},
                                                                   {"KiB", kib},
                                                                   {"M", kib * kib},
                                                                   {"MiB", kib * kib},
                                                                   {"G", kib * kib * kib},
                                                                   {"GiB", kib * kib * kib},
                                                                   {"kB", 1e3},
                                                                   {"MB", 1e6},
                                                                   {"GB", 1e9}}};
  constexpr double largest = 1e18;
  const auto [number, unit] = split_quantity(text);
  for (const auto& [name, bytes] : units) {
    if (number && name == unit && *number * bytes <= largest) return std::llround(*number * bytes);
  }
  throw BadValue("a size, like 512KiB, 16MiB or 2GiB");
}

std::int64_t parse_integer(std::string_view text, std::int64_t lowest, std::int64_t highest) {
  text = os::trim(text);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < lowest || number > highest) {
    throw BadValue(fmt::format("a whole number from {} to {}", lowest, highest));
  }
  return number;
}

double parse_share(std::string_view text) {
  constexpr double largest_plain_fraction = 0.25;  // "0.5" could mean either
  const auto [number, unit] = split_quantity(text);
  if (number && std::isfinite(*number)) {
    if (unit == "%" || (unit.empty() && *number >= 1)) return *number / 100;
    if (unit.empty() && *number <= largest_plain_fraction) return *number;
  }
  throw BadValue("a percentage with its sign, like 3% or 0.5%");
}

bool parse_switch(std::string_view text) {
  if (const auto value = wire::parse_switch(os::trim(text))) return *value;
  throw BadValue("true or false");
}

std::string parse_choice(std::string_view text, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, os::trim(text));
  if (found == choices.end()) throw BadValue("one of " + join(choices, ", "));
  return *found;
}

std::vector<std::string> parse_choices(std::string_view text, const std::vector<std::string>& choices) {
  std::vector<std::string> chosen;
  do {
    const std::size_t comma = std::min(text.find(','), text.size());
    std::string choice = parse_choice(text.substr(0, comma), choices);
    if (std::ranges::find(chosen, choice) == chosen.end()) chosen.push_back(std::move(choice));
    text.remove_prefix(std::min(comma + 1, text.size()));
  } while (!os::trim(text).empty());
  return chosen;
}

std::string parse_path(std::string_view text) {
  if (text.empty()) throw BadValue("a path");
  return std::string(text);
}

// Not wordexp, which cannot be kept from expanding variables and patterns.
std::vector<std::string> parse_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    const bool escapes = letter == '\\' && next != 0 && quote != '\'' &&
                         (quote == 0 || std::string_view("$`\"\\\n").find(next) != std::string_view::npos);
    if (escapes && next == '\n') {
      ++at;
      continue;
    }
    if (quote == 0 && os::trim({&letter, 1}).empty()) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (escapes) {
      words.back() += text[++at];
    } else if (quote == 0 ? letter == '\'' || letter == '"' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw BadValue(fmt::format("a command whose {} is closed", quote));
  return words;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

}  // namespace caseprof::cli
