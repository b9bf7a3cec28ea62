#pragma once

#include <atomic>
#include <cstdint>
#include <iterator>

#include "wire/python.hpp"

namespace caseprof::wire {

struct TimerState {
  std::atomic<std::int64_t> period_ns;  // set by the recorder; zero for off
  std::atomic<std::int64_t> tick_ns;    // the kernel's; set before that
  std::atomic<std::uint32_t> lost_samples;
  std::atomic<std::uint32_t> threads_without_timer;

  // The kernel's samples lack Python's frames, so under the perf engine such a process takes its own.
  struct OwnThread {
    std::atomic<std::int32_t> tid;
    std::atomic<std::int64_t> since_ns;
    std::atomic<std::int64_t> until_ns;  // zero while it does
  };
  std::atomic<std::int64_t> own_period_ns;  // set by the recorder; zero for off
  OwnThread own_threads[4096];

  OwnThread& own_thread(std::int32_t tid) {
    return own_threads[static_cast<std::uint32_t>(tid) % std::size(own_threads)];
  }
};

// EventKind::own_sample. Followed by a PythonStack and a StackCopy.
struct OwnSample {
  std::int64_t time_ns;
  std::int32_t tid;
  std::uint32_t is_in_kernel;  // it stands for the visit to the kernel that has just ended
  std::int64_t cpu_ns;         // that it stands for
};

// EventKind::timer_sample. Followed by a PythonStack and a StackCopy.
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
