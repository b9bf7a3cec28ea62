#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "profile/function_costs.hpp"
#include "sections/section_store.hpp"
#include "symbols/program.hpp"

namespace caseprof::sections {

struct ReadBack {
  std::string metric;    // empty for the first profiler's default
  std::string function;  // empty for the whole section
  profile::Extent extent = profile::Extent::inclusive;
  std::function<symbols::Program()> program;  // asked only about a function that the profile lacks
  bool is_defined = false;                    // as a Python function, which any profile would show
};

// Each throws if the metric was not recorded, or if the function could not have had a cost.
std::int64_t read_total(const StoredSection& section, const ReadBack& asked);
std::string read_heaviest_stack(const StoredSection& section, const ReadBack& asked);

}  // namespace caseprof::sections
