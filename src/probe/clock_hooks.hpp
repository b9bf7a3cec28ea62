#pragma once

#include <cstdint>

namespace caseprof::probe {

// For the timer's handler: has this thread report where it next reads a clock, and where it does so after a
// random moment before the next tick. The two differ, over many samples, only if it works in step with the
// tick.
void watch_clock_readings(std::int64_t tick_ns);

}  // namespace caseprof::probe
