#pragma once

#include <atomic>
#include <cstdint>

namespace caseprof::wire {

struct TimerState {
  std::atomic<std::int64_t> period_ns;  // set by the recorder; zero for off
  std::atomic<std::int64_t> tick_ns;    // the kernel's; set before that
  std::atomic<std::uint32_t> lost_samples;
  std::atomic<std::uint32_t> threads_without_timer;
};

// EventKind::timer_sample. Followed by a StackCopy.
struct TimerSample {
  std::int64_t time_ns;
  std::int32_t tid;
  std::uint32_t periods;  // that have passed since the thread's last sample
  // The thread's totals so far.
  std::int64_t cpu_ns;
  std::uint32_t waits;
  std::uint32_t preemptions;
};

// EventKind::clock_reading: where a thread first read a clock after a moment that its last sample chose.
// Followed by a StackCopy.
struct ClockReading {
  enum Moment : std::uint16_t { on_tick, between_ticks, moment_count };

  std::int32_t tid;
  Moment moment;
  std::uint16_t is_late;  // the thread was in code that does not watch the clock
};

}  // namespace caseprof::wire
