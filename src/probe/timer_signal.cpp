#include "probe/timer_signal.hpp"

#include <sys/resource.h>

#include <cstring>
#include <ctime>

#include "arch/arch.hpp"
#include "probe/captured_stack.hpp"
#include "probe/clock_hooks.hpp"
#include "probe/messages.hpp"
#include "probe/system_call.hpp"
#include "probe/user_clock.hpp"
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

// What a sample stood for that found Python between the two stores that link a frame. The next one takes it
// over.
constinit thread_local std::int64_t put_off = 0;

template <typename Sample, typename Weight>
void send_sample(wire::Channel& linked, wire::EventKind kind, Sample sample, Weight Sample::*weight,
                 const ucontext_t& context) {
  const python::CapturedFrames python(linked, WhenFull::drop);
  if (python.is_broken() && put_off == 0) {
    put_off = sample.*weight;
    return;
  }
  sample.*weight += static_cast<Weight>(std::exchange(put_off, 0));
  const wire::Registers registers = arch::interrupted_registers(context);
  // Hand-written code may be between two stacks.
  const std::uintptr_t stack_pointer = registers.values[arch::stack_pointer];
  const bool can_copy = stack_pointer != 0 && is_readable(stack_pointer);
  StackExtent extent(can_copy ? stack_pointer : reinterpret_cast<std::uintptr_t>(&sample));
  const std::size_t size = can_copy ? extent.size_up_to(wire::StackCopy::largest) : 0;

  const Event event(linked, kind, sizeof sample + python.size() + sizeof(wire::StackCopy) + size,
                    WhenFull::drop);
  if (!event) {
    ++linked.timer.lost_samples;
    return;
  }
  std::memcpy(event.payload(), &sample, sizeof sample);
  write_stack_copy(python.write(event.payload() + sizeof sample), registers, extent, size);
}

constinit std::atomic<std::uint32_t> kernel_time_epoch = 1;
struct KernelTime {
  std::int64_t ticks_ns;
  std::int64_t explained_ns;  // of the thread's CPU clock, by samples
  std::uint32_t epoch;
  std::uint64_t last_sampled;  // a digest of the registers, until the next tick
};
constinit thread_local KernelTime kernel_time{};

std::uint64_t digest_of_registers(const ucontext_t& context) {
  std::uint64_t digest = 0;
  for (const std::uint64_t value : arch::interrupted_registers(context).values)
    digest = (digest + value) * 0x9e37'79b9'7f4a'7c15;
  return digest;
}

// A tick in the kernel is signalled as that visit ends, so the stack is still the one that asked for it. It
// counts as far as the user clock has passed over periods. If the thread has not moved since its last sample,
// the visit was the sampling itself, and must not take what other functions spent in the kernel.
std::int64_t take_kernel_time(std::int64_t period_ns, const ucontext_t& context) {
  if (kernel_time.epoch != kernel_time_epoch.load()) begin_kernel_time();
  const std::int64_t earlier_ticks_ns = std::exchange(kernel_time.ticks_ns, kernel_ticks_ns());
  const std::int64_t ticks_ns = kernel_time.ticks_ns - earlier_ticks_ns;
  if (std::exchange(kernel_time.last_sampled, 0) == digest_of_registers(context) || ticks_ns <= 0) return 0;
  constexpr std::int64_t most_owed_ns = 20'000'000;
  const std::int64_t cpu_ns = thread_cpu_ns();
  const std::int64_t owed_ns =
      std::clamp(cpu_ns - kernel_time.explained_ns, -period_ns, ticks_ns + most_owed_ns);
  const std::int64_t taken_ns = owed_ns >= period_ns ? std::min(owed_ns, 2 * ticks_ns) : 0;
  kernel_time.explained_ns = cpu_ns - owed_ns + taken_ns;
  return taken_ns;
}

void take_sample(wire::Channel& linked, const siginfo_t& signal, const ucontext_t& context) {
  if (linked.timer.period_ns.load() != 0) {
    if (signal.si_code != SI_TIMER) return;
    send_sample(linked, wire::EventKind::timer_sample, describe_sample(signal), &wire::TimerSample::periods,
                context);
    return watch_clock_readings(linked.timer.tick_ns.load());
  }
  const bool is_timer = signal.si_code == SI_TIMER;
  const bool is_in_kernel = is_timer && signal.si_value.sival_int == kernel_timer_value;
  const std::int64_t period_ns = linked.timer.own_period_ns.load();
  const std::int64_t cpu_ns = is_in_kernel ? take_kernel_time(period_ns, context)
                                           : period_ns * (is_timer ? signal.si_overrun + 1 : 1);
  if (!is_in_kernel) {
    kernel_time.explained_ns += cpu_ns;
    kernel_time.last_sampled = digest_of_registers(context);
  }
  if (cpu_ns > 0)
    send_sample(linked, wire::EventKind::own_sample,
                wire::OwnSample{kernel_time_ns(), thread_id(), is_in_kernel, cpu_ns},
                &wire::OwnSample::cpu_ns, context);
}

void on_timer_signal(int number, siginfo_t* signal, void* context) {
  if (!is_sampling_signal(*signal)) return pass_on(number, signal, context);
  // The return from here is a system call too.
  ++calls_under_way;
  const auto& interrupted = *static_cast<ucontext_t*>(context);
  if (arch::follows_interrupted_call(interrupted)) timer_followed_interruption.store(true);
  if (signal->si_code == SI_TIMER && signal->si_value.sival_int == stop_timer_value) {
    const itimerspec never{};
    system_call(SYS_timer_settime, signal->si_timerid, 0, &never, nullptr);
  } else if (wire::Channel* linked = link_state.channel.load()) {
    take_sample(*linked, *signal, interrupted);
  }
  --calls_under_way;
}

}  // namespace

void restart_kernel_time() { ++kernel_time_epoch; }

void begin_kernel_time() { kernel_time = {kernel_ticks_ns(), thread_cpu_ns(), kernel_time_epoch.load(), 0}; }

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
  action = {on_timer_signal, SA_SIGINFO | SA_RESTART | stack_flag | arch::restorer_flag,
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
