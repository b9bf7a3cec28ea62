#pragma once

#include <cstddef>
#include <string>

#include "profile/profile.hpp"
#include "text/table.hpp"

namespace caseprof::profilers {

inline constexpr std::size_t calls_column = 0;
inline constexpr std::size_t call_time_column = 1;

struct CallTables {
  text::Table costliest;  // the first functions by self time
  std::string text;       // all functions, their callers and callees, and each thread's functions
};

CallTables tabulate_calls(const profile::Profile& profile);

}  // namespace caseprof::profilers
