#include "probe/spans/span_writer.hpp"

#include <linux/futex.h>

#include <bit>
#include <cerrno>
#include <ctime>

#include "arch/arch.hpp"
#include "probe/messages.hpp"
#include "probe/system_call.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::probe {
namespace {

using wire::SpanId;
using wire::SpanLane;
using wire::SpanState;

struct SpanWriter {
  SpanLane* lane;  // null if all were taken
  std::uint64_t head;
  std::uint64_t room_until;
  SpanId last_begun;
  std::uint32_t generation;  // of the link that all this belongs to
  bool is_writing;
};
thread_local SpanWriter span_writer;

// Keeps a signal handler out of the event that it has interrupted.
void set_writing(bool is_writing) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  span_writer.is_writing = is_writing;
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

bool start_writing(wire::SpanControl& spans) {
  if (span_writer.is_writing) [[unlikely]] {
    ++spans.missed_in_handlers;
    return false;
  }
  set_writing(true);
  return true;
}

std::uint64_t span_ticks(const wire::SpanControl& spans) {
  const bool uses_tsc = spans.mode.load(std::memory_order_relaxed) == SpanState::in_tsc_ticks;
  return uses_tsc ? arch::read_cycles() : kernel_time_ns();
}

// Asking who has gone needs no hook at a thread's exit, after which destructors could still make spans.
SpanLane* take_lane(SpanState& spans) {
  const pid_t tid = thread_id();
  const long pid = system_call(SYS_getpid);
  for (std::uint32_t index = 0; index < SpanState::lane_count; ++index) {
    std::int32_t owner = spans.lane_owners[index].load();
    const bool is_free = owner == 0 || owner == tid || system_call(SYS_tgkill, pid, owner, 0) == -ESRCH;
    if (is_free && spans.lane_owners[index].compare_exchange_strong(owner, tid)) return &spans.lanes[index];
  }
  return nullptr;
}

// Leaves the thread without a lane if the recorder has gone.
[[gnu::noinline]] void make_room_in_lane(wire::Channel& linked) {
  SpanLane& lane = *span_writer.lane;
  span_writer.room_until = span_writer.head + SpanLane::stride;
  const auto fits = [&lane] { return span_writer.room_until <= lane.tail.load() + SpanLane::capacity; };
  if (span_writer.head - lane.tail.load() > SpanLane::stride) ring_doorbell();
  if (fits()) return;
  const std::int64_t start_ns = kernel_time_ns();
  for (lane.wants_room.store(1); !fits(); lane.wants_room.store(1)) {
    if (!recorder_serves(linked)) {
      span_writer.lane = nullptr;
      return;
    }
    ring_doorbell();
    const timespec patience{0, 50'000'000};
    system_call(SYS_futex, &lane.wants_room, FUTEX_WAIT, 1, &patience);
  }
  linked.spans.waited_ns += kernel_time_ns() - start_ns;
}

// Null if the thread has no lane.
wire::SpanEvent* next_slot(wire::Channel& linked) {
  if (span_writer.head == span_writer.room_until && span_writer.lane != nullptr) [[unlikely]]
    make_room_in_lane(linked);
  if (span_writer.lane == nullptr) [[unlikely]]
    return nullptr;
  // The recorder read these lines last.
  constexpr std::uint64_t lead = 32;
  __builtin_prefetch(&span_writer.lane->events[(span_writer.head + lead) % SpanLane::capacity], 1);
  return &span_writer.lane->events[span_writer.head % SpanLane::capacity];
}

void publish_slot() { span_writer.lane->head.store(++span_writer.head, std::memory_order_release); }

[[gnu::noinline]] void start_thread_spans(wire::Channel& linked) {
  SpanState& spans = *link_state.spans.load();
  span_writer.generation = link_state.generation;
  span_writer.last_begun = {};
  span_writer.last_begun.thread = ++spans.threads_seen % (1U << SpanId::thread_bits);
  span_writer.last_begun.link = link_state.generation % (1U << SpanId::link_bits);
  span_writer.lane = take_lane(spans);
  if (span_writer.lane == nullptr) return;
  span_writer.room_until = span_writer.head = span_writer.lane->head.load();
  if (wire::SpanEvent* slot = next_slot(linked)) {
    *slot = {{}, static_cast<std::uint64_t>(thread_id())};
    publish_slot();
  }
}

[[gnu::noinline]] void send_stray(wire::Channel& linked, wire::SpanEvent event) {
  if (const Event space(linked, wire::EventKind::spans, sizeof(wire::StraySpanEvent), WhenFull::wait); space)
    *reinterpret_cast<wire::StraySpanEvent*>(space.payload()) = {event, thread_id()};
  if (event.id.kind == SpanId::end_of_other_thread) ++linked.spans.ends_of_other_threads;
}

// Not by libc, whose functions the program may have replaced with some that have spans.
std::size_t length_of_text(const char* text) {
  const volatile char* end = text;
  while (*end != '\0') ++end;
  return end - text;
}

template <std::size_t size>
void copy_site_text(char (&to)[size], const char* from) {
  for (std::size_t at = 0; at + 1 < size && from[at] != '\0'; ++at) to[at] = from[at];
}

}  // namespace

std::uint32_t add_span_site(SpanState& spans, const char* name, const char* file, std::uint32_t line) {
  std::uint32_t used = spans.sites_used.load();
  do {
    if (used >= SpanState::site_count - 1) return 0;
  } while (!spans.sites_used.compare_exchange_weak(used, used + 1));
  wire::SpanSite& site = spans.sites[used + 1];
  site.line = line;
  copy_site_text(site.name, name);
  // The end of a path says more than its start.
  const std::size_t length = length_of_text(file);
  copy_site_text(site.file, file + length - std::min(length, sizeof site.file - 1));
  return used + 1;
}

std::uint64_t open_span(wire::Channel& linked, std::uint32_t site, SpanId::Kind kind) {
  if (!start_writing(linked.spans)) return 0;
  if (span_writer.generation != link_state.generation) [[unlikely]]
    start_thread_spans(linked);
  SpanId id = span_writer.last_begun;
  if (kind == SpanId::begin) ++id.serial;
  span_writer.last_begun = id;
  id.site = site % SpanState::site_count;
  id.kind = kind;
  if (wire::SpanEvent* slot = next_slot(linked)) {
    // In this order, so that neither a wait nor a page fault falls inside the span.
    slot->id = id;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    slot->ticks = span_ticks(linked.spans);
    publish_slot();
  } else {
    send_stray(linked, {id, span_ticks(linked.spans)});
  }
  set_writing(false);
  return std::bit_cast<std::uint64_t>(id);
}

void close_span(wire::Channel& linked, SpanId id) {
  if (id.link != link_state.generation % (1U << SpanId::link_bits) || !start_writing(linked.spans)) return;
  const std::uint64_t ticks = span_ticks(linked.spans);
  const bool is_own =
      span_writer.generation == link_state.generation && id.thread == span_writer.last_begun.thread;
  id.kind = is_own ? SpanId::end : SpanId::end_of_other_thread;
  if (wire::SpanEvent* slot = is_own ? next_slot(linked) : nullptr) {
    *slot = {id, ticks};
    publish_slot();
  } else {
    send_stray(linked, {id, ticks});
  }
  set_writing(false);
}

}  // namespace caseprof::probe
