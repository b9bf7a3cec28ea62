#include "text/quantity.hpp"

#include <fmt/format.h>

#include <cmath>

// web/common/quantity.js spells quantities in the same way.
namespace caseprof::text {
namespace {

std::string three_digits(double value) {
  const double size = std::abs(value);
  return fmt::format("{:.{}f}", value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

std::string format_nanoseconds(double value) {
  if (value == 0) return "0 s";
  for (const std::string_view unit : {"ns", "µs", "ms"}) {
    if (std::abs(value) < 999.5) return fmt::format("{} {}", three_digits(value), unit);
    value /= 1000;
  }
  return three_digits(value) + " s";
}

std::string format_bytes(double value) {
  if (std::abs(value) < 1023.5) return fmt::format("{:.0f} B", value);
  for (const std::string_view unit : {"KiB", "MiB", "GiB"}) {
    value /= 1024;
    if (std::abs(value) < 1023.95) return fmt::format("{:.1f} {}", value, unit);
  }
  return fmt::format("{:.1f} TiB", value / 1024);
}

std::string format_count(double value) {
  if (!std::isfinite(value) || (std::abs(value) < 1000 && value != std::round(value))) {
    return fmt::format("{:.4g}", value);
  }
  std::string digits = fmt::format("{:.0f}", std::abs(value));
  for (std::size_t group = digits.size(); group > 3;) digits.insert(group -= 3, ",");
  return value < 0 ? "-" + digits : digits;
}

}  // namespace

std::optional<double> nanoseconds_in(std::string_view unit) {
  if (unit == "nanoseconds") return 1;
  if (unit == "microseconds") return 1e3;
  if (unit == "milliseconds") return 1e6;
  if (unit == "seconds") return 1e9;
  return std::nullopt;
}

int decimals_in(std::string_view unit) {
  return unit == thousandths_unit ? 3 : unit == millionths_unit ? 6 : 0;
}

std::string decimal_text(std::int64_t value, int decimals) {
  if (decimals == 0) return std::to_string(value);
  std::string text = fmt::format("{:0{}}", value, decimals + (value < 0 ? 2 : 1));
  text.insert(text.size() - decimals, ".");
  text.resize(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string format_quantity(double value, std::string_view unit) {
  if (const int decimals = decimals_in(unit)) return decimal_text(std::llround(value), decimals);
  if (const auto scale = nanoseconds_in(unit)) return format_nanoseconds(value * *scale);
  if (unit == "bytes") return format_bytes(value);
  if (unit == "count" || unit.empty()) return format_count(value);
  return fmt::format("{} {}", format_count(value), unit);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_quantity(static_cast<double>(count), "count"), noun,
                     count == 1 ? "" : "s");
}

std::string format_time(std::int64_t nanoseconds) {
  return format_quantity(static_cast<double>(nanoseconds), "nanoseconds");
}

std::string format_share(double part, double whole) {
  if (part == 0 || whole == 0) return "0%";
  if (part == whole) return "100%";
  const double percent = 100 * part / whole;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  if (percent >= 99.95 && percent < 100) return "99.9%";
  return fmt::format("{:.1f}%", percent);
}

std::string listed(const std::vector<std::string>& items, std::string_view last_word) {
  std::string all;
  for (const std::string& item : items) {
    if (&item != &items.front()) all += &item == &items.back() ? fmt::format(" {} ", last_word) : ", ";
    all += item;
  }
  return all;
}

}  // namespace caseprof::text
