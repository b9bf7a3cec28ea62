#pragma once

#include <atomic>
#include <cstdint>

namespace caseprof::wire {

// Why the probe could not go on without changing what the program does.
enum class Hazard : std::uint32_t {
  none,
  seccomp,
  no_cycle_counter,
  traced,
  traces_another,
  little_address_space,
  small_stack,
  library_unreadable,
  foreign_program,
  count,
};

// Under a lower `ulimit -v`, the probe's own memory is too likely to be what the program lacks.
inline constexpr std::uint64_t least_address_space = std::uint64_t{64} << 20;
// A signal frame is too likely to overflow a smaller stack that the program has laid out itself.
inline constexpr std::uint64_t least_own_stack = std::uint64_t{32} << 10;

// Says that a process, and what it starts, is no longer observed. The recorder frees it once it has read it.
struct StandDownNote {
  enum State : std::uint32_t { vacant, filling, written };
  enum Extent : std::uint32_t { everything, timer_only };

  std::atomic<std::uint32_t> state;
  Hazard hazard;
  Extent extent;
  std::int32_t pid;  // zero if the process had not joined
  std::int64_t time_ns;
  char program[32];
};

}  // namespace caseprof::wire
