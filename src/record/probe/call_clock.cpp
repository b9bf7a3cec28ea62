#include "record/probe/call_clock.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <sstream>
#include <string>

#include "os/clock.hpp"
#include "os/files.hpp"
#include "wire/x86_64_cycles.hpp"

namespace caseprof::record {
namespace {

bool kernel_trusts_cycles() {
  std::istringstream sources(
      os::try_read_file("/sys/devices/system/clocksource/clocksource0/available_clocksource").value_or(""));
  using Words = std::istream_iterator<std::string>;
  return std::find(Words(sources), Words(), wire::cycle_clock_source) != Words();
}

}  // namespace

CallClock::CallClock() : counts_cycles_(kernel_trusts_cycles()), first_(now()) {}

// The tightest of a few tries, since the thread may be descheduled between the two clocks.
CallClock::Moment CallClock::now() {
  constexpr int tries = 4;
  Moment best;
  std::uint64_t best_gap = std::numeric_limits<std::uint64_t>::max();
  for (int turn = 0; turn < tries; ++turn) {
    const std::uint64_t before = wire::read_cycles();
    const std::int64_t ns = os::now_ns();
    const std::uint64_t gap = wire::read_cycles() - before;
    if (gap >= best_gap) continue;
    best = {before + gap / 2, ns};
    best_gap = gap;
  }
  return best;
}

CallClock::Reading CallClock::read() const {
  if (!counts_cycles_) return {static_cast<std::uint64_t>(os::now_ns()), 1};
  const Moment moment = now();
  return {moment.cycles, static_cast<double>(moment.ns - first_.ns) /
                             static_cast<double>(std::max<std::uint64_t>(moment.cycles - first_.cycles, 1))};
}

}  // namespace caseprof::record
