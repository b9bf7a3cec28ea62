#include "probe/timer_signal.hpp"

#include <cstring>

#include "probe/captured_stack.hpp"
#include "probe/messages.hpp"
#include "probe/vdso_clock.hpp"
#include "probe/x86_64_masked_waits.hpp"
#include "probe/x86_64_registers.hpp"
#include "probe/x86_64_signals.hpp"
#include "probe/x86_64_syscall.hpp"

// Null unless the program has Go's runtime.
[[gnu::weak, gnu::visibility("default")]] void go_runtime_marker() asm("crosscall2");

namespace caseprof::probe {
namespace {

// A program that never takes a signal may leave its alternate stack too small, or freed, so the handler runs
// there only where the ordinary stacks are too small: under Go, which sets the flag on handlers that it
// finds.
bool needs_alternate_stack = false;

std::atomic<decltype(KernelSignalAction::handler)> handler_of_libc;

void take_sample(wire::Channel& linked, const siginfo_t& signal, const ucontext_t& context) {
  const wire::TimerSample sample{kernel_time_ns(), thread_id(),
                                 static_cast<std::uint32_t>(signal.si_overrun) + 1};
  const wire::Registers registers = interrupted_registers(context);
  // Hand-written code may be between two stacks.
  const std::uintptr_t stack_pointer = registers.values[rsp];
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
  if (signal->si_code != SI_TIMER) {
    if (const auto next = handler_of_libc.load()) next(number, signal, context);
    return;
  }
  auto& interrupted = *static_cast<ucontext_t*>(context);
  repeat_overtaken_wait(interrupted);
  if (wire::Channel* linked = link_state.channel.load()) {
    take_sample(*linked, *signal, interrupted);
  }
}

}  // namespace

void install_timer_handler() {
  KernelSignalAction action{};
  system_call(SYS_rt_sigaction, timer_signal, nullptr, &action, sizeof action.mask);
  if (action.handler == on_timer_signal) {
    needs_alternate_stack = (action.flags & SA_ONSTACK) != 0;
    return;
  }
  if ((action.flags & SA_SIGINFO) != 0) handler_of_libc.store(action.handler);
  const unsigned long stack_flag = needs_alternate_stack || go_runtime_marker != nullptr ? SA_ONSTACK : 0;
  // With every signal blocked, no handler of the program can jump out of a half-written event.
  action = {on_timer_signal, SA_SIGINFO | SA_RESTART | stack_flag | KernelSignalAction::has_restorer,
            return_from_signal, ~std::uint64_t{0}};
  system_call(SYS_rt_sigaction, timer_signal, &action, nullptr, sizeof action.mask);
}

}  // namespace caseprof::probe
