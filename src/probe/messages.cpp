#include "probe/messages.hpp"

#include <linux/futex.h>

#include <algorithm>
#include <cstring>
#include <ctime>

#include "probe/system_call.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::probe {
namespace {

using wire::RequestSlot;

// Returns early now and then, so that the caller notices a recorder that has died.
void wait_while(std::atomic<std::uint32_t>& futex, std::uint32_t value) {
  const timespec patience{0, 50'000'000};
  system_call(SYS_futex, &futex, FUTEX_WAIT, value, &patience);
}

}  // namespace

TimedWait::TimedWait(wire::Channel& linked)
    : heap_(linked.heap), start_ns_(heap_.mode.load() != 0 ? kernel_time_ns() : 0) {}

TimedWait::~TimedWait() {
  if (start_ns_ != 0) heap_.waited_ns.fetch_add(static_cast<std::uint64_t>(kernel_time_ns() - start_ns_));
}

bool wait_for_room(wire::Channel& linked, std::uint64_t end_position, WhenFull when_full) {
  wire::EventRing& ring = linked.events;
  while (recorder_serves(linked)) {
    ring.wants_room.store(1);
    if (end_position <= ring.tail.load() + wire::EventRing::capacity) return true;
    ring_doorbell();
    if (when_full == WhenFull::drop) return false;
    const TimedWait timed(linked);
    wait_while(ring.wants_room, 1);
  }
  return false;
}

Request::Request(wire::Channel& linked, wire::RequestKind kind) : channel_(linked) {
  // Thousands of threads that all looked often would leave the recorder no CPU to answer with.
  constexpr long longest_pause_ns = 200'000'000;
  for (timespec pause{0, 200'000}; recorder_serves(linked);
       pause.tv_nsec = std::min(2 * pause.tv_nsec, longest_pause_ns)) {
    for (std::size_t slot = 0; slot < wire::Channel::slot_count; ++slot) {
      std::uint32_t state = RequestSlot::vacant;
      if (!linked.slot_states[slot].compare_exchange_strong(state, RequestSlot::filling)) continue;
      slot_ = slot;
      linked.slots[slot].kind = kind;
      linked.slots[slot].tid = thread_id();
      linked.slots[slot].size = 0;
      return;
    }
    system_call(SYS_nanosleep, &pause, nullptr);
  }
}

Request::~Request() {
  if (slot_ != wire::Channel::slot_count) channel_.slot_states[slot_].store(RequestSlot::vacant);
}

std::byte* Request::add_space(std::size_t size) {
  if (slot_ == wire::Channel::slot_count) return nullptr;
  RequestSlot& slot = channel_.slots[slot_];
  const std::size_t used = slot.size;
  is_too_long_ = is_too_long_ || used + size > RequestSlot::capacity;
  if (is_too_long_) return nullptr;
  slot.size = static_cast<std::uint32_t>(used + size);
  return slot.bytes + used;
}

void Request::add_bytes(const void* bytes, std::size_t size) {
  if (std::byte* space = add_space(size)) std::memcpy(space, bytes, size);
}

void Request::add_text(const char* text) { add_bytes(text, std::strlen(text) + 1); }

std::span<const std::byte> Request::ask(std::int64_t busy_ns) {
  if (slot_ == wire::Channel::slot_count || is_too_long_) return {};
  std::atomic<std::uint32_t>& state = channel_.slot_states[slot_];
  state.store(RequestSlot::asked);
  ring_doorbell();
  const std::int64_t busy_until_ns = busy_ns > 0 ? kernel_time_ns() + busy_ns : 0;
  while (busy_ns > 0 && state.load() == RequestSlot::asked && kernel_time_ns() < busy_until_ns)
    system_call(SYS_sched_yield);
  while (state.load() == RequestSlot::asked && recorder_serves(channel_))
    wait_while(state, RequestSlot::asked);
  if (state.load() != RequestSlot::answered) return {};
  const RequestSlot& slot = channel_.slots[slot_];
  return {slot.bytes, std::min<std::size_t>(slot.size, RequestSlot::capacity)};
}

}  // namespace caseprof::probe
