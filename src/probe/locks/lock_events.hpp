#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "probe/link.hpp"

// What the probe remembers of locks, and what it tells the recorder. errno is left alone.
namespace caseprof::probe::locks {

// The program's call of a hook.
struct Caller {
  const void* return_address = nullptr;
  const void* stack_pointer = nullptr;
};
// In a hook, or in a function that is inlined there or that it ends by jumping to.
#define CASEPROF_CALLER (Caller{__builtin_return_address(0), __builtin_dwarf_cfa()})

// One lock, as it is being taken or released.
struct Use {
  std::uint64_t address = 0;
  std::uint8_t size = 0;
  bool is_shared = false;
  bool is_between_processes = false;
  bool is_timed = false;
};

struct LockThread {
  std::uint32_t mode = 0;  // that `held` belongs to
  std::uint32_t held_count = 0;
  bool is_reporting = false;
  std::uint64_t held[wire::LockEvent::most_held] = {};
  Caller takers[wire::LockEvent::most_held] = {};
};
inline constinit thread_local LockThread lock_thread;

// Of all the locks whose addresses hash alike. Sharing one only costs needless events.
struct Demand {
  static constexpr std::uint32_t gave_up_bit = 1U << 31;

  std::atomic<std::uint32_t> waiters;     // and that bit, until the holder of such a wait has been seen
  std::atomic<std::int64_t> released_ns;  // when one was last released with waiters
};

inline constexpr std::uint64_t scattered(std::uint64_t address) { return address * 0x9e37'79b9'7f4a'7c15; }

inline constinit Demand demands[1 << 12]{};
inline Demand& demand_for(std::uint64_t address) { return demands[scattered(address) >> 52]; }

// The addresses of locks that have been taken, each under the low bits of its mode.
inline constinit std::atomic<std::uint64_t> known_locks[1 << 16]{};
inline constexpr int mode_shift = 48;

// Zero unless this call is to be recorded.
[[gnu::always_inline]] inline std::uint32_t recording_mode() {
  const wire::Channel* linked = channel();
  const std::uint32_t mode = linked != nullptr ? linked->locks.mode.load(std::memory_order_relaxed) : 0;
  return mode != 0 && !lock_thread.is_reporting ? mode : 0;
}

void report_if_new(Use use, std::uint64_t entry);

[[gnu::always_inline]] inline void note_taken(Use use, std::uint32_t mode, Caller caller) {
  LockThread& thread = lock_thread;
  if (thread.mode != mode) [[unlikely]] {
    thread.mode = mode;
    thread.held_count = 0;
  }
  if (thread.held_count < wire::LockEvent::most_held) {
    thread.takers[thread.held_count] = caller;
    thread.held[thread.held_count++] = use.address | (use.is_shared ? wire::LockEvent::shared_bit : 0);
  }
  const std::uint64_t entry = use.address | std::uint64_t{mode} << mode_shift;
  if (known_locks[scattered(use.address) >> 48].load(std::memory_order_relaxed) != entry) [[unlikely]]
    report_if_new(use, entry);
}

// Returns who took it, if that is known.
[[gnu::always_inline]] inline Caller note_released(std::uint64_t address) {
  LockThread& thread = lock_thread;
  for (std::uint32_t index = thread.held_count; index-- > 0;) {
    if ((thread.held[index] & ~wire::LockEvent::shared_bit) != address) continue;
    thread.held[index] = thread.held[--thread.held_count];
    return std::exchange(thread.takers[index], thread.takers[thread.held_count]);
  }
  return {};
}

inline bool is_wanted(std::uint64_t address) {
  return demand_for(address).waiters.load(std::memory_order_relaxed) != 0;
}

// Around a call that will probably block. `result` is that call's.
void begin_wait(Use use, std::uint32_t mode);
void end_wait(Use use, int result);
// Both while the lock is held, so that its events are in order.
void report_release(Use use, Caller taker, Caller releaser);
void report_retaking(Use use, std::int64_t since_ns);

}  // namespace caseprof::probe::locks
