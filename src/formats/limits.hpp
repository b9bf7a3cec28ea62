#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <stdexcept>
#include <string_view>

#include "text/quantity.hpp"

// What the readers take. Each is far above real use, and docs/formats.md states them.
namespace caseprof::formats {

struct Limit {
  std::string_view what;
  std::size_t most;
  std::string_view unit;

  void check(std::size_t found) const {
    if (found <= most) [[likely]]
      return;
    throw std::runtime_error(fmt::format("{} is over the limit of {}", what,
                                         text::format_quantity(static_cast<double>(most), unit)));
  }
};

struct SizeLimits {
  Limit any;
  // Only a few bytes, repeated over and over, pack better than this.
  static constexpr std::size_t dense_ratio = 400;
  Limit dense;
};

inline constexpr std::string_view dense_size = "its unpacked size, for data packed more than 400 to 1,";
inline constexpr SizeLimits text_size_limits{{"its size", std::size_t{8} << 30, "bytes"},
                                             {dense_size, std::size_t{512} << 20, "bytes"}};
inline constexpr SizeLimits pprof_size_limits{{"its unpacked size", std::size_t{1} << 30, "bytes"},
                                              {dense_size, std::size_t{256} << 20, "bytes"}};
inline constexpr Limit idle_line_limit{"the excess of blank and comment lines", 1'000'000, "count"};
inline constexpr Limit string_count_limit{"the number of its strings", 10'000'000, "count"};
inline constexpr Limit entry_field_limit{"the number of fields in one of its entries", 1'000'000, "count"};
inline constexpr Limit line_size_limit{"a line's length", std::size_t{16} << 20, "bytes"};
inline constexpr Limit depth_limit{"a stack's depth", 20'000, "frames"};
inline constexpr Limit call_path_limit{"the number of distinct call paths", 30'000'000, "count"};
inline constexpr Limit event_count_limit{"the number of events", 10'000, "count"};
inline constexpr Limit value_count_limit{"the number of distinct stacks times that of events", 200'000'000,
                                         "count"};

}  // namespace caseprof::formats
