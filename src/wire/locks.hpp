#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace caseprof::wire {

struct LockState {
  // Zero while the hooks are off. With each new value, every lock is new again.
  std::atomic<std::uint32_t> mode;
  std::atomic<std::uint32_t> is_bypassed;                // the program's calls do not reach the hooks
  alignas(64) std::atomic<std::uint32_t> has_raw_waits;  // on futexes of the program's own
};

// Each is an event of the kind `lock`. For one lock, they are in the ring in the order in which they
// happened.
struct LockEvent {
  enum Kind : std::uint8_t {
    first_taken,  // followed by its stack
    waiting,      // followed by the `held` locks of the thread, and its stack
    acquired,
    gave_up,   // at its time limit
    refused,   // so it was no wait
    retaken,   // after a condition, since `time_ns`. Followed by its stack
    released,  // while it was waited for. Followed by its stack
  };
  static constexpr std::size_t most_held = 16;
  static constexpr std::uint64_t shared_bit = 1;  // in the address of a held lock

  std::uint64_t address;
  std::int64_t time_ns;
  std::int64_t ready_ns;  // when a waiter had its stack, and could go on to wait
  // For a release, the return address of the call that took the lock, if that function's frame has gone.
  std::uint64_t taken_at;
  std::int32_t tid;
  Kind kind;
  std::uint8_t held;
  std::uint8_t size;       // of the lock
  std::uint8_t is_shared;  // for reading
  std::uint8_t is_timed;
  std::uint8_t is_between_processes;
};

}  // namespace caseprof::wire
