#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The frameworks print numbers through streams, which follow a global locale that `main` may have set.
namespace caseprof::suites {

// Removes a number such as "1,234", "1.234" or "1,25e+03" from the start of the text. Without an exponent,
// a last group of three digits is taken for thousands.
std::optional<double> take_local_number(std::string_view& text);

// Whatever is not a digit is left out.
std::int64_t local_integer(std::string_view text);
// For a number too small to be grouped, whose only separator is thus its decimal point.
double local_fraction(std::string_view text);

}  // namespace caseprof::suites
