#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace caseprof::wire {

// Tells one run of a span from the others. It is also the program's handle, where zero is none.
struct SpanId {
  enum Kind : std::uint64_t { begin, end, mark, end_of_other_thread };
  static constexpr int serial_bits = 24;
  static constexpr int thread_bits = 18;
  static constexpr int link_bits = 6;

  std::uint64_t serial : serial_bits;  // counts the thread's spans
  std::uint64_t thread : thread_bits;  // counts the process's threads
  std::uint64_t link : link_bits;      // so that a forked child does not end its parent's span
  std::uint64_t site : 14;             // never zero
  Kind kind : 2;
};

struct SpanEvent {
  SpanId id;
  std::uint64_t ticks;
};

// The payload of EventKind::spans: from a thread that has no lane, or the end of another thread's span.
struct StraySpanEvent {
  SpanEvent event;
  std::int32_t tid;
};

// A place in the source. It is written before the first event that names it. Longer texts are cut.
struct SpanSite {
  std::uint32_t line;
  char name[256];
  char file[252];
};

// One thread's events. Threads share no cache line, and a crash loses nothing. Positions only grow.
struct SpanLane {
  static constexpr std::uint64_t capacity = 1 << 15;
  // Writer and reader look at each other's position once in so many events.
  static constexpr std::uint64_t stride = capacity / 8;

  alignas(64) std::atomic<std::uint64_t> head;
  alignas(64) std::atomic<std::uint64_t> tail;
  std::atomic<std::uint32_t> wants_room;  // a futex; 1 while the writer waits
  // An event of site zero says that those after it are of the thread whose id is in `ticks`.
  alignas(64) SpanEvent events[capacity];
};

struct SpanState {
  enum Mode : std::uint32_t { off, in_nanoseconds, in_tsc_ticks };
  static constexpr std::uint32_t site_count = 1 << 14;
  static constexpr std::uint32_t lane_count = 128;

  std::atomic<std::uint32_t> sites_used;
  std::atomic<std::uint32_t> threads_seen;
  // Thread ids. Lanes are taken in order, and pass on when their thread has gone.
  std::atomic<std::int32_t> lane_owners[lane_count];
  SpanSite sites[site_count];
  SpanLane lanes[lane_count];
};

// What every process has, whether or not it has mapped a SpanState.
struct SpanControl {
  std::atomic<SpanState::Mode> mode;
  alignas(64) std::atomic<std::uint32_t> lacks_memory;  // the SpanState could not be mapped
  std::atomic<std::uint32_t> ends_of_other_threads;     // raised after each is sent
  std::atomic<std::uint64_t> missed_for_sites;          // events at places beyond SpanState::site_count
  std::atomic<std::uint64_t> missed_in_handlers;        // events of a signal handler that interrupted another
  std::atomic<std::uint64_t> waited_ns;                 // for room in a lane
};

}  // namespace caseprof::wire
