#pragma once

#include <string>
#include <string_view>

namespace caseprof::formats {

// A value in a pprof unit, for people: "12.3 ms", "4.0 MiB", "1,204".
std::string format_quantity(double value, std::string_view unit);

}  // namespace caseprof::formats
