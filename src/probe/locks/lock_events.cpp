#include "probe/locks/lock_events.hpp"

#include <cerrno>
#include <cstring>
#include <span>

#include "arch/arch.hpp"
#include "probe/captured_stack.hpp"
#include "probe/messages.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::probe::locks {
namespace {

using wire::LockEvent;

LockEvent lock_event(LockEvent::Kind kind, Use use, std::int64_t time_ns) {
  return {use.address,
          time_ns,
          time_ns,
          0,
          thread_id(),
          kind,
          0,
          use.size,
          use.is_shared,
          use.is_timed,
          use.is_between_processes};
}

[[gnu::noinline]] void send_with_stack(LockEvent told, std::span<const std::uint64_t> held = {}) {
  wire::Channel* linked = link_state.channel.load();
  if (linked == nullptr) return;
  lock_thread.is_reporting = true;
  wire::Registers registers;
  arch::read_registers(registers);
  CapturedStack stack(*linked, registers);
  if (told.kind == LockEvent::waiting) told.ready_ns = kernel_time_ns();
  told.held = static_cast<std::uint8_t>(held.size());
  if (const Event event(*linked, wire::EventKind::lock, sizeof told + held.size_bytes() + stack.size(),
                        WhenFull::wait);
      event) {
    std::memcpy(event.payload(), &told, sizeof told);
    if (!held.empty()) std::memcpy(event.payload() + sizeof told, held.data(), held.size_bytes());
    stack.write(event.payload() + sizeof told + held.size_bytes());
  }
  lock_thread.is_reporting = false;
}

}  // namespace

// A lock that finds no room is named by where it is first contended.
void report_if_new(Use use, std::uint64_t entry) {
  constexpr std::size_t longest_search = 4;
  for (std::size_t step = 0; step < longest_search; ++step) {
    std::atomic<std::uint64_t>& place = known_locks[(scattered(use.address) >> 48) ^ step];
    std::uint64_t found = place.load(std::memory_order_relaxed);
    const bool is_vacant = found == 0 || found >> mode_shift != entry >> mode_shift;
    if (is_vacant && place.compare_exchange_strong(found, entry))
      return send_with_stack(lock_event(LockEvent::first_taken, use, 0));
    if (found == entry) return;
  }
}

void begin_wait(Use use, std::uint32_t mode) {
  ++demand_for(use.address).waiters;
  send_with_stack(lock_event(LockEvent::waiting, use, kernel_time_ns()),
                  std::span(lock_thread.held, lock_thread.mode == mode ? lock_thread.held_count : 0));
}

void end_wait(Use use, int result) {
  const bool is_acquired = result == 0 || result == EOWNERDEAD;
  const LockEvent told = lock_event(is_acquired           ? LockEvent::acquired
                                    : result == ETIMEDOUT ? LockEvent::gave_up
                                                          : LockEvent::refused,
                                    use, kernel_time_ns());
  std::atomic<std::uint32_t>& waiters = demand_for(use.address).waiters;
  if (result == ETIMEDOUT) waiters |= Demand::gave_up_bit;
  --waiters;
  wire::Channel* linked = link_state.channel.load();
  if (linked == nullptr) return;
  if (const Event event(*linked, wire::EventKind::lock, sizeof told, WhenFull::wait); event)
    std::memcpy(event.payload(), &told, sizeof told);
}

void report_release(Use use, Caller taker, Caller releaser) {
  Demand& demand = demand_for(use.address);
  if ((demand.waiters.load(std::memory_order_relaxed) & Demand::gave_up_bit) != 0)
    demand.waiters &= ~Demand::gave_up_bit;
  const std::int64_t now_ns = kernel_time_ns();
  demand.released_ns.store(now_ns, std::memory_order_relaxed);
  LockEvent told = lock_event(LockEvent::released, use, now_ns);
  if (taker.stack_pointer < releaser.stack_pointer)
    told.taken_at = reinterpret_cast<std::uintptr_t>(taker.return_address);
  send_with_stack(told);
}

void report_retaking(Use use, std::int64_t since_ns) {
  // A thread takes about this long to wake, and so would not have had the mutex any sooner.
  constexpr std::int64_t waking_ns = 50'000;
  if (demand_for(use.address).released_ns.load(std::memory_order_relaxed) - since_ns > waking_ns)
    send_with_stack(lock_event(LockEvent::retaken, use, since_ns));
}

}  // namespace caseprof::probe::locks
