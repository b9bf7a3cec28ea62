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
};

// Ends a section. The times are those between its edges; `cpu_ns` is negative if its thread has gone.
struct EndSection {
  enum Outcome : std::uint32_t { passed, failed, skipped, threw, open_at_exit };

  std::uint32_t window;
  Outcome outcome;
  std::int64_t cpu_ns;
  std::int64_t system_ns;
  std::int64_t peak_memory_bytes;
  // All negative if the section's one thread is not the one that ends it.
  std::int64_t minor_faults;
  std::int64_t major_faults;
  std::int64_t context_switches;
};

// Followed by three strings: the section, the metric (empty to ask for the folder) and the function (empty
// for the total).
struct ReadSection {
  enum Extent : std::uint32_t { inclusive, self } extent;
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
