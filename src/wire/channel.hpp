#pragma once

// The memory that a tested process shares with the recorder. The recorder trusts none of it: the program may
// scribble anywhere. All-zero is the initial state of every part.

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "wire/calls.hpp"
#include "wire/heap.hpp"
#include "wire/locks.hpp"
#include "wire/python.hpp"
#include "wire/sections.hpp"
#include "wire/spans.hpp"
#include "wire/stacks.hpp"
#include "wire/stand_down.hpp"
#include "wire/timer.hpp"

namespace caseprof::wire {

// Raised by any change in this folder after a release. A probe does not join a recorder of another version.
inline constexpr std::uint32_t version = 2;

// Tells a probe where to join: "UID:NAME", the recorder's user and its abstract socket.
inline constexpr const char* recorder_variable = "CASEPROF_INTERNAL_RECORDER";
// Makes the caseprof executable the recorder of the program that started it. Its socket is descriptor 3.
inline constexpr const char* helper_argument = "--internal-recorder";
inline constexpr int helper_socket = 3;

inline constexpr std::size_t cache_line = 64;

// The only message on the socket. It carries the descriptors of the Hub and of the process's Channel.
struct Welcome {
  std::uint32_t version = 0;
  std::uint32_t channel_size = 0;
  std::int32_t recorder_pid = 0;
  std::int64_t clock_shift_ns = 0;  // from the process's time namespace to the recorder's
};

// One for all processes of a recording.
struct Hub {
  std::atomic<std::uint32_t> doorbell;            // a futex; set to 1 to have the recorder look at once
  std::atomic<std::uint32_t> processes_left_out;  // forked children that could not join
  StandDownNote stand_downs[32];
  // Robust, and locked for as long as the recorder serves. Read-only in the probe.
  alignas(arch::largest_page_size) pthread_mutex_t recorder_alive;
};

enum class EventKind : std::uint32_t {
  none,
  allocation,
  release,
  timer_sample,
  calls,
  spans,
  clock_reading,
  own_sample,
  python_code,
  lock,
  report_text,
  cut,
  kind_count
};

struct EventHeader {
  std::atomic<std::uint64_t> stamp;  // stamp_at(its position), stored with release once the event is whole
  std::uint32_t size;                // of the payload that follows
  EventKind kind;
};

constexpr std::uint64_t stamp_at(std::uint64_t position) { return position ^ 0xca5e'9f0f'57a3'9ed1; }
constexpr std::uint64_t space_for(std::size_t payload_size) {
  return (sizeof(EventHeader) + payload_size + sizeof(EventHeader) - 1) & ~(sizeof(EventHeader) - 1);
}

// Events of all threads, in the order in which they reserved their space. Positions only grow.
struct EventRing {
  static constexpr std::size_t capacity = std::size_t{4} << 20;
  static constexpr std::size_t largest_payload = std::size_t{132} << 10;

  alignas(cache_line) std::atomic<std::uint64_t> head;
  alignas(cache_line) std::atomic<std::uint64_t> tail;
  std::atomic<std::uint32_t> wants_room;  // a futex; 1 while a writer waits
  // An event that starts near the end runs on past `capacity` instead of wrapping.
  alignas(cache_line) std::byte bytes[capacity + space_for(largest_payload)];

  EventHeader& header_at(std::uint64_t position) {
    return *reinterpret_cast<EventHeader*>(bytes + position % capacity);
  }
};

enum class RequestKind : std::uint32_t {
  find_rule,
  unloading,
  unloaded,
  begin_section,
  end_section,
  read_section,
  exiting,
  calls,
  spans,
  cut,
  kind_count,
};

// A question and then its answer. Requests bypass the ring, so that one made from a signal handler is not
// stuck behind the event that the handler interrupted.
struct RequestSlot {
  enum State : std::uint32_t { vacant, filling, asked, answered };
  static constexpr std::size_t capacity = (std::size_t{16} << 10) - 16;

  RequestKind kind;
  std::int32_t tid;
  std::uint32_t size;
  alignas(16) std::byte bytes[capacity];
};

struct alignas(arch::largest_page_size) Channel {
  static constexpr std::size_t slot_count = 16;

  std::atomic<std::uint32_t> closed;                   // by the recorder
  std::atomic<std::uint32_t> slot_states[slot_count];  // futexes
  TimerState timer;
  PythonState python;
  alignas(cache_line) HeapState heap;
  alignas(cache_line) LockState locks;
  alignas(cache_line) StackState stacks;
  SpanControl spans;
  CallControl calls;
  SectionWindow sections[max_open_sections];
  RequestSlot slots[slot_count];
  EventRing events;
};

// A process's shared file. The areas after the channel are large and count against the program's limits. So
// the file only reaches over one once the recorder has set its mode, and the probe maps it on first use.
struct SharedFile {
  Channel channel;
  alignas(arch::largest_page_size) CallState calls;
  alignas(arch::largest_page_size) SpanState spans;
};

}  // namespace caseprof::wire
