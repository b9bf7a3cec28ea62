#include "probe/clock_hooks.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <ctime>

#include "arch/arch.hpp"
#include "probe/captured_stack.hpp"
#include "probe/guards/next_calls.hpp"
#include "probe/messages.hpp"
#include "probe/system_call.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::probe {
namespace {

using wire::ClockReading;

struct ClockWatch {
  std::int64_t due_ns[ClockReading::moment_count];  // zero once it has passed
  std::int64_t patience_ns;
  std::uint64_t random;
  // Only one reading in `stride` is looked at, because looking reads the clock again.
  std::uint32_t stride;
  std::uint32_t countdown;
  std::uint32_t looks;
};
thread_local ClockWatch clock_watch;

std::int64_t random_below(std::int64_t limit) {
  clock_watch.random = clock_watch.random * 6364136223846793005 + 1442695040888963407;
  return static_cast<std::int64_t>((clock_watch.random >> 32) * static_cast<std::uint32_t>(limit) >> 32);
}

[[gnu::noinline]] void report_reading(wire::Channel& linked, ClockReading reading) {
  constexpr std::size_t innermost_bytes = 1024;
  wire::Registers registers;
  arch::read_registers(registers);
  StackExtent extent(registers.values[arch::stack_pointer]);
  const std::size_t size = extent.size_up_to(innermost_bytes);
  const Event event(linked, wire::EventKind::clock_reading, sizeof reading + sizeof(wire::StackCopy) + size,
                    WhenFull::drop);
  if (!event) return;
  std::memcpy(event.payload(), &reading, sizeof reading);
  write_stack_copy(event.payload() + sizeof reading, registers, extent, size);
}

// With every signal blocked, no handler of the program can jump out of a half-written event.
void report_undisturbed(wire::Channel& linked, ClockReading reading) {
  const std::uint64_t every_signal = ~std::uint64_t{0};
  std::uint64_t mask = 0;
  if (system_call(SYS_rt_sigprocmask, SIG_SETMASK, &every_signal, &mask, sizeof mask) != 0) return;
  report_reading(linked, reading);
  unguarded_system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
}

[[gnu::noinline]] void look_at_reading() {
  ClockWatch& watch = clock_watch;
  watch.countdown = watch.stride;
  ++watch.looks;
  wire::Channel* linked = link_state.channel.load();
  if (linked == nullptr || (watch.due_ns[0] | watch.due_ns[1]) == 0) return;
  const std::int64_t now_ns = kernel_time_ns();
  for (const auto moment : {ClockReading::on_tick, ClockReading::between_ticks}) {
    const std::int64_t due_ns = watch.due_ns[moment];
    if (due_ns == 0 || now_ns < due_ns) continue;
    watch.due_ns[moment] = 0;
    constexpr std::int64_t prompt_ns = 100'000;
    if (now_ns - due_ns < watch.patience_ns)
      report_undisturbed(*linked, {thread_id(), moment, now_ns - due_ns > prompt_ns});
  }
}

[[gnu::always_inline]] inline void count_reading() {
  if (--clock_watch.countdown == 0) [[unlikely]]
    look_at_reading();
}

}  // namespace

void watch_clock_readings(std::int64_t tick_ns) {
  ClockWatch& watch = clock_watch;
  constexpr std::uint32_t looks_per_tick = 512;
  watch.stride = 1 + watch.looks * watch.stride / looks_per_tick;
  watch.looks = 0;
  watch.countdown = std::clamp(watch.countdown, 1U, watch.stride);
  watch.patience_ns = tick_ns / 8;
  const std::int64_t now_ns = kernel_time_ns();
  watch.random += now_ns;
  // Not at once: the sample has just held the thread up, and shorter waits of its own have run out.
  watch.due_ns[ClockReading::on_tick] = now_ns + random_below(tick_ns / 32);
  watch.due_ns[ClockReading::between_ticks] = now_ns + random_below(tick_ns - 2 * watch.patience_ns);
}

// Under other names, as libc's headers declare these with their own types and attributes.
#pragma GCC visibility push(default)
int hooked_clock_gettime(clockid_t clock, timespec* time) asm("clock_gettime");
int hooked_gettimeofday(void* time, void* zone) asm("gettimeofday");
#pragma GCC visibility pop

int hooked_clock_gettime(clockid_t clock, timespec* time) {
  if (clock >= 0 && clock != CLOCK_THREAD_CPUTIME_ID && clock != CLOCK_PROCESS_CPUTIME_ID) count_reading();
  void* const next = known_wrapper(Wrapper::clock_gettime);
  if (next == nullptr)
    return static_cast<int>(call_kernel(SYS_clock_gettime, clock, as_word(time), 0, 0, 0, 0));
  return reinterpret_cast<int (*)(clockid_t, timespec*)>(next)(clock, time);
}

int hooked_gettimeofday(void* time, void* zone) {
  count_reading();
  void* const next = known_wrapper(Wrapper::gettimeofday);
  if (next == nullptr)
    return static_cast<int>(call_kernel(SYS_gettimeofday, as_word(time), as_word(zone), 0, 0, 0, 0));
  return reinterpret_cast<int (*)(void*, void*)>(next)(time, zone);
}

}  // namespace caseprof::probe
