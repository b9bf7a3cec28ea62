#pragma once

#include <atomic>
#include <cstdint>

namespace caseprof::wire {

struct TimerState {
  std::atomic<std::int64_t> period_ns;  // set by the recorder; zero for off
  std::atomic<std::uint32_t> lost_samples;
  std::atomic<std::uint32_t> threads_without_timer;
};

// EventKind::timer_sample. Followed by a StackCopy.
struct TimerSample {
  std::int64_t time_ns;
  std::int32_t tid;
  std::uint32_t periods;  // that have passed since the thread's last sample
};

}  // namespace caseprof::wire
