#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace caseprof::counting {

enum Event : std::uint8_t {
  instructions,
  allocations,
  first_level_misses,
  last_level_misses,
  branch_misses,
  event_count
};

// By Event.
using Costs = std::array<double, event_count>;

inline void add_to(Costs& sum, const Costs& more) {
  for (std::size_t event = 0; event < sum.size(); ++event) sum[event] += more[event];
}

// What is counted beside instructions.
struct Extras {
  bool allocations = false;
  bool caches = false;
  bool branches = false;
};

}  // namespace caseprof::counting
