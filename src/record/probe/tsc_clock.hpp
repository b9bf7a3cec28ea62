#pragma once

#include <cstdint>

namespace caseprof::record {

// Turns the ticks with which a probe stamps its events into monotonic time. They are those of the processor's
// time-stamp counter, at under half the cost of the clock, if the kernel keeps time by it; else nanoseconds.
class TscClock {
 public:
  TscClock();

  // What to tell the probe: whether to read the counter rather than the monotonic clock.
  bool uses_tsc() const { return uses_tsc_; }
  // Call before converting recent ticks. The kernel slews its clock, so the rate is measured again and again.
  void update();
  // The same, for events that come one at a time.
  void cover(std::uint64_t ticks) {
    if (ticks > latest_.ticks) update();
  }

  std::uint64_t latest_ticks() const { return latest_.ticks; }
  std::int64_t time_ns(std::uint64_t ticks) const {
    return latest_.time_ns + duration_ns(static_cast<std::int64_t>(ticks - latest_.ticks));
  }
  // Its result is far from overflow, whatever the program wrote.
  std::int64_t duration_ns(std::int64_t ticks) const {
    constexpr double longest_ns = 0x1p60;
    const double ns = static_cast<double>(ticks) * ns_per_tick_;
    return ns > -longest_ns && ns < longest_ns ? static_cast<std::int64_t>(ns) : 0;
  }

 private:
  struct Reading {
    std::uint64_t ticks = 0;
    std::int64_t time_ns = 0;
  };
  Reading read_both() const;

  bool uses_tsc_;
  // The rate is that from `base_` to `latest_`, which spans at least the time between the last two updates.
  Reading base_;
  Reading next_base_;
  Reading latest_;
  double ns_per_tick_ = 1;
};

}  // namespace caseprof::record
