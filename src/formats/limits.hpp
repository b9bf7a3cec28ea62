#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <stdexcept>
#include <string_view>

#include "formats/quantity.hpp"

// What the readers take. Each is far above real use, and docs/formats.md states them.
namespace caseprof::formats {

struct Limit {
  std::string_view what;
  std::size_t most;
  std::string_view unit;

  void check(std::size_t found) const {
    if (found <= most) [[likely]]
      return;
    throw std::runtime_error(
        fmt::format("{} is over the limit of {}", what, format_quantity(static_cast<double>(most), unit)));
  }
};

inline constexpr Limit text_size_limit{"its size", std::size_t{8} << 30, "bytes"};
inline constexpr Limit pprof_size_limit{"its unpacked size", std::size_t{1} << 30, "bytes"};
inline constexpr Limit line_size_limit{"a line's length", std::size_t{16} << 20, "bytes"};
inline constexpr Limit depth_limit{"a stack's depth", 20'000, "frames"};
inline constexpr Limit call_path_limit{"the number of distinct call paths", 30'000'000, "count"};
inline constexpr Limit value_count_limit{"the number of distinct stacks times that of events", 200'000'000,
                                         "count"};

}  // namespace caseprof::formats
