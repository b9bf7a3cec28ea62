#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace caseprof::text {

// None if the pprof unit is not one of time.
std::optional<double> nanoseconds_in(std::string_view unit);

// Values are whole numbers, so counts with decimals are kept in these units.
inline constexpr std::string_view thousandths_unit = "thousandths";
inline constexpr std::string_view millionths_unit = "millionths";
// Zero for any other unit.
int decimals_in(std::string_view unit);
// 1500 with 3 decimals is "1.5".
std::string decimal_text(std::int64_t value, int decimals);

// A value in a pprof unit, for people: "12.3 ms", "4.0 MiB", "1,204".
std::string format_quantity(double value, std::string_view unit);
std::string format_time(std::int64_t nanoseconds);
// "1 case", "1,204 cases".
std::string counted(std::int64_t count, std::string_view noun);

// "37.5%". Only nothing is "0%", and only everything is "100%".
std::string format_share(double part, double whole);

// "a, b and c".
std::string listed(const std::vector<std::string>& items, std::string_view last_word = "and");

}  // namespace caseprof::text
