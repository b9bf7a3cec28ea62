#include "symbols/perf_map.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <optional>

#include "os/text.hpp"

namespace caseprof::symbols {
namespace {

// Takes a number that a blank follows.
std::optional<std::uint64_t> take_hex_field(std::string_view& line) {
  line = os::trim(line);
  if (line.starts_with("0x") || line.starts_with("0X")) line.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(line.begin(), line.end(), value, 16);
  line.remove_prefix(end - line.begin());
  if (error != std::errc() || !(line.starts_with(' ') || line.starts_with('\t'))) return std::nullopt;
  return value;
}

}  // namespace

PerfMap::PerfMap(std::string_view text) {
  // A last line without its newline is still being written, and its name may be cut short.
  for (std::size_t length = 0; (length = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(length + 1)) {
    std::string_view line = text.substr(0, length);
    const auto start = take_hex_field(line);
    const auto size = take_hex_field(line);
    if (!start || !size || *start + *size <= *start) continue;
    names_.emplace_back(os::trim(line));
    assign(*start, *start + *size, names_.size() - 1);
  }
}

void PerfMap::assign(std::uint64_t start, std::uint64_t end, std::size_t name) {
  const auto after = name_from_.upper_bound(end);
  const std::size_t name_at_end = std::prev(after)->second;
  name_from_.erase(name_from_.lower_bound(start), after);
  name_from_.emplace_hint(after, start, name);
  name_from_.emplace_hint(after, end, name_at_end);
}

std::string_view PerfMap::name_of(std::uint64_t address) const {
  return names_[std::prev(name_from_.upper_bound(address))->second];
}

}  // namespace caseprof::symbols
