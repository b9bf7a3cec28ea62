#include "record/probe/tsc_clock.hpp"

#include <limits>
#include <utility>

#include "arch/arch.hpp"
#include "os/clock.hpp"
#include "os/files.hpp"

namespace caseprof::record {
namespace {

// The kernel leaves the counter as soon as it finds it unsteady, or different between processors.
bool kernel_trusts_tsc() {
  return os::try_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource") ==
         arch::cycle_clock_source;
}

}  // namespace

TscClock::TscClock()
    : uses_tsc_(kernel_trusts_tsc()), base_(read_both()), next_base_(base_), latest_(base_) {}

TscClock::Reading TscClock::read_both() const {
  if (!uses_tsc_) {
    const std::int64_t now_ns = os::now_ns();
    return {static_cast<std::uint64_t>(now_ns), now_ns};
  }
  // The narrowest of a few tries is one that no interrupt or cache miss fell into.
  Reading best;
  std::uint64_t narrowest = std::numeric_limits<std::uint64_t>::max();
  for (int tries = 0; tries < 5; ++tries) {
    const std::uint64_t before = arch::read_cycles_in_order();
    const std::int64_t now_ns = os::now_ns();
    const std::uint64_t width = arch::read_cycles_in_order() - before;
    if (width >= narrowest) continue;
    narrowest = width;
    best = {before + width / 2, now_ns};
  }
  return best;
}

void TscClock::update() {
  latest_ = read_both();
  constexpr std::int64_t shortest_baseline_ns = 1'000'000;
  if (latest_.time_ns - next_base_.time_ns >= shortest_baseline_ns)
    base_ = std::exchange(next_base_, latest_);
  if (latest_.ticks <= base_.ticks) return;
  ns_per_tick_ =
      static_cast<double>(latest_.time_ns - base_.time_ns) / static_cast<double>(latest_.ticks - base_.ticks);
}

}  // namespace caseprof::record
