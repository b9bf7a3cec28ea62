#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "wire/timer.hpp"

namespace caseprof::record {

// Notices threads that work in step with the kernel's tick, of which the timer sees the same moment again and
// again. Only a clock can keep a thread in step: it either watches one, or sleeps until a time.
class TickLock {
 public:
  TickLock(std::int64_t tick_ns, std::int64_t period_ns) : tick_ns_(tick_ns), period_ns_(period_ns) {}

  void add(const wire::TimerSample& sample, bool follows_large_transfer = false);
  // `place` tells apart the places in the code.
  void add_reading(const wire::ClockReading& reading, std::uint64_t place);

  bool is_found() const;

 private:
  // Of the trials in which a place was seen at only one of the two moments.
  using Sightings = std::array<std::int64_t, wire::ClockReading::moment_count>;

  struct Thread {
    std::optional<wire::TimerSample> last;
    std::int64_t samples = 0;
    std::int64_t samples_since_wait = 0;
    // For a thread that watches a clock.
    std::array<std::uint64_t, wire::ClockReading::moment_count> places{};  // zero for no reading
    std::int64_t trials = 0;
    std::map<std::uint64_t, Sightings> sightings;
    // For one that sleeps: the samples in a row that came as early as they could, and how unlikely that is.
    std::int64_t streak = 0;
    double surprise = 0;
    std::int64_t longest_unlikely_streak = 0;
    // Or the periods for which it ran while tick after tick missed it.
    std::int64_t periods = 0;
    std::int64_t escaped_periods = 0;
  };

  void end_trial(Thread& thread, const wire::TimerSample& sample) const;
  void count_escape(Thread& thread, const wire::TimerSample& sample) const;
  void follow_streak(Thread& thread, const wire::TimerSample& sample) const;

  std::int64_t tick_ns_;
  std::int64_t period_ns_;
  std::map<pid_t, Thread> threads_;
};

}  // namespace caseprof::record
