#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace caseprof::wire {

inline constexpr std::size_t max_open_sections = 256;

// The probe stamps a section's edges itself, so that neither round trip to the recorder falls inside.
// Zero until stamped.
struct SectionWindow {
  std::atomic<std::int64_t> start_ns;
  std::atomic<std::int64_t> end_ns;
};

// Followed by strings, each ended by a zero: the name, then "option=value" for each option.
struct BeginSection {
  // `nothing` only asks whether the application would be profiled.
  enum Kind : std::uint32_t { section, application, nothing } kind;
  // When the program was executed, on the monotonic clock. The processes that it forks share that.
  std::int64_t executed_ns;
};

// What the kernel has charged so far to a process, or to a section's one thread.
struct Usage {
  std::int64_t cpu_ns = -1;  // negative if the thread has gone
  // Zero if the section's one thread is not the one that asks, which leaves the rest unknown.
  std::int64_t has_events = 0;
  std::int64_t system_ns = 0;
  std::int64_t minor_faults = 0;
  std::int64_t major_faults = 0;
  std::int64_t context_switches = 0;
};

struct EndSection {
  enum Outcome : std::uint32_t { passed, failed, skipped, threw, dropped, open_at_exit };

  std::uint32_t window;
  Outcome outcome;
  std::int64_t peak_memory_bytes;
  Usage at_start;
  Usage at_end;
};

// RequestKind::cut: a framework's helper says what its process does from now on. Followed by strings, each
// "key=value", and answered with such. As EventKind::cut it has none, and the process does not wait.
struct Cut {
  std::int64_t resumed_ns;      // when the last one was answered
  std::int64_t waiting_cpu_ns;  // that it took
  std::int64_t time_ns;
  std::int64_t thread_cpu_ns;
  Usage own;
  Usage children;  // that it has waited for
  std::int64_t has_children;
  std::int64_t output_bytes;  // printed so far, for a cut of a report; negative if that is not known
};

// Followed by three strings: the section, the metric (empty to ask for the folder) and the function (empty
// for the total). A fourth, "stack", asks for the heaviest stack as text.
struct ReadSection {
  enum Extent : std::uint32_t { inclusive, self } extent;
  std::uint32_t is_defined;  // the program vouches for the function
};

// Answers each of those and RequestKind::exiting. Followed by text: what went wrong, or the folder asked for.
struct SectionAnswer {
  enum Status : std::uint8_t { done, inactive, failed };

  Status status = done;
  bool strict = false;
  bool is_enabled = false;
  bool sections_are_off = false;  // so the probe need not ask again
  bool first_run_only = false;    // likewise, for this name
  bool current_thread_only = false;
  bool reads_stacks = false;  // from outside, and as no ancestor of the process
  std::int64_t value = 0;     // the window of a section begun, or the number read
};

}  // namespace caseprof::wire
