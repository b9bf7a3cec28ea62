#include "probe/timer_signal.hpp"

#include <sys/resource.h>

#include <cstring>
#include <ctime>

#include "arch/arch.hpp"
#include "probe/captured_stack.hpp"
#include "probe/clock_hooks.hpp"
#include "probe/messages.hpp"
#include "probe/system_call.hpp"
#include "probe/vdso_clock.hpp"

// Null unless the program has Go's runtime.
[[gnu::weak, gnu::visibility("default")]] void go_runtime_marker() asm("crosscall2");

namespace caseprof::probe {
namespace {

// A program that never takes a signal may leave its alternate stack too small, or freed, so the handler runs
// there only where the ordinary stacks are too small: under Go, which sets the flag on handlers that it
// finds.
bool needs_alternate_stack = false;

// What the signal would do without the timer: as a rule nothing yet, or glibc's handler.
arch::KernelSignalAction displaced_action;

void pass_on(int number, siginfo_t* signal, void* context) {
  const auto handler = displaced_action.handler;
  if (as_word(handler) == as_word(SIG_IGN)) return;
  if (handler != nullptr) return handler(number, signal, context);
  system_call(SYS_rt_sigaction, number, &displaced_action, nullptr, sizeof displaced_action.mask);
  system_call(SYS_tgkill, system_call(SYS_getpid), system_call(SYS_gettid), number);
}

wire::TimerSample describe_sample(const siginfo_t& signal) {
  rusage usage{};
  system_call(SYS_getrusage, RUSAGE_THREAD, &usage);
  const auto ns = [](timeval time) { return (time.tv_sec * 1'000'000 + time.tv_usec) * 1000; };
  return {kernel_time_ns(),
          thread_id(),
          static_cast<std::uint32_t>(signal.si_overrun) + 1,
          ns(usage.ru_utime) + ns(usage.ru_stime),
          static_cast<std::uint32_t>(usage.ru_nvcsw),
          static_cast<std::uint32_t>(usage.ru_nivcsw)};
}

void take_sample(wire::Channel& linked, const siginfo_t& signal, const ucontext_t& context) {
  const wire::TimerSample sample = describe_sample(signal);
  const wire::Registers registers = arch::interrupted_registers(context);
  // Hand-written code may be between two stacks.
  const std::uintptr_t stack_pointer = registers.values[arch::stack_pointer];
  const bool can_copy = stack_pointer != 0 && is_readable(stack_pointer);
  StackExtent extent(can_copy ? stack_pointer : reinterpret_cast<std::uintptr_t>(&sample));
  const std::size_t size = can_copy ? extent.size_up_to(wire::StackCopy::largest) : 0;

  const Event event(linked, wire::EventKind::timer_sample, sizeof sample + sizeof(wire::StackCopy) + size,
                    WhenFull::drop);
  if (!event) {
    ++linked.timer.lost_samples;
    return;
  }
  std::memcpy(event.payload(), &sample, sizeof sample);
  write_stack_copy(event.payload() + sizeof sample, registers, extent, size);
}

void on_timer_signal(int number, siginfo_t* signal, void* context) {
  if (signal->si_code != SI_TIMER) return pass_on(number, signal, context);
  // The return from here is a system call too.
  ++calls_under_way;
  const auto& interrupted = *static_cast<ucontext_t*>(context);
  if (arch::follows_interrupted_call(interrupted)) timer_followed_interruption.store(true);
  if (signal->si_value.sival_int == stop_timer_value) {
    const itimerspec never{};
    system_call(SYS_timer_settime, signal->si_timerid, 0, &never, nullptr);
  } else if (wire::Channel* linked = link_state.channel.load()) {
    take_sample(*linked, *signal, interrupted);
    watch_clock_readings(linked->timer.tick_ns.load());
  }
  --calls_under_way;
}

}  // namespace

void install_timer_handler() {
  arch::KernelSignalAction action{};
  system_call(SYS_rt_sigaction, timer_signal, nullptr, &action, sizeof action.mask);
  if (action.handler == on_timer_signal) {
    needs_alternate_stack = (action.flags & SA_ONSTACK) != 0;
    return;
  }
  displaced_action = action;
  const unsigned long stack_flag = needs_alternate_stack || go_runtime_marker != nullptr ? SA_ONSTACK : 0;
  // With every signal blocked, no handler of the program can jump out of a half-written event.
  action = {on_timer_signal, SA_SIGINFO | SA_RESTART | stack_flag | arch::KernelSignalAction::has_restorer,
            arch::return_from_signal, ~std::uint64_t{0}};
  system_call(SYS_rt_sigaction, timer_signal, &action, nullptr, sizeof action.mask);
}

bool change_action_behind_timer(const arch::KernelSignalAction* wanted, arch::KernelSignalAction* previous) {
  arch::KernelSignalAction action{};
  system_call(SYS_rt_sigaction, timer_signal, nullptr, &action, sizeof action.mask);
  if (action.handler != on_timer_signal) return false;
  action = displaced_action;
  if (wanted != nullptr) displaced_action = *wanted;
  if (previous != nullptr) *previous = action;
  return true;
}

}  // namespace caseprof::probe
