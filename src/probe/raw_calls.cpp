// What a program does through libc's `syscall`, past libc's care and the other hooks.

#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "probe/guards/host.hpp"
#include "probe/guards/next_calls.hpp"
#include "probe/link.hpp"
#include "probe/masked_waits.hpp"
#include "probe/memory_limits.hpp"
#include "probe/stack_extent.hpp"
#include "probe/thread_timers.hpp"
#include "probe/tracing.hpp"

namespace caseprof::probe {
namespace {

constexpr long epoll_pwait2_call = 441;
constexpr long mask_size = sizeof(std::uint64_t);

// The kernel answers a bad address with an error, which some programs ask for.
bool is_null_or_readable(long address) { return address == 0 || is_readable(address); }

[[gnu::noinline]] long raw_signal_action(long signal, long wanted, long previous, long size) {
  const bool is_done = size == mask_size && !host::borrows_memory() && is_null_or_readable(wanted) &&
                       is_null_or_readable(previous) &&
                       change_action_behind_timer(reinterpret_cast<const arch::KernelSignalAction*>(wanted),
                                                  reinterpret_cast<arch::KernelSignalAction*>(previous));
  return is_done ? 0 : next_system_call(SYS_rt_sigaction, signal, wanted, previous, size, 0, 0);
}

// Leaves the timer's signal out, as libc would. Blocked, it would be found by a wait for any signal.
[[gnu::noinline]] long raw_signal_mask(long how, long wanted, long previous, long size) {
  std::uint64_t mask = 0;
  const bool blocks = static_cast<int>(how) == SIG_BLOCK || static_cast<int>(how) == SIG_SETMASK;
  if (blocks && wanted != 0 && size == mask_size && is_readable(wanted)) {
    mask = *reinterpret_cast<const std::uint64_t*>(wanted) & ~arch::signal_bit(timer_signal);
    wanted = as_word(&mask);
  }
  return next_system_call(SYS_rt_sigprocmask, how, wanted, previous, size, 0, 0);
}

// The mask that the call puts in force while it waits, or zero.
[[gnu::noinline]] long temporary_mask(long number, long a, long d, long e, long f) {
  if (number == SYS_rt_sigsuspend) return a;
  if (number == SYS_ppoll) return d;
  if (number != SYS_pselect6) return e;
  return f != 0 && is_readable(f) ? *reinterpret_cast<const long*>(f) : 0;
}

[[gnu::noinline]] long raw_masked_wait(long number, long a, long b, long c, long d, long e, long f) {
  const auto call = [=] { return next_system_call(number, a, b, c, d, e, f); };
  const long mask = temporary_mask(number, a, d, e, f);
  return mask == 0 ? call() : wait_under_mask(reinterpret_cast<const void*>(mask), call);
}

[[gnu::noinline]] long raw_wait4(long pid, long status, long options, long usage) {
  return wait_as_tracer(reinterpret_cast<int*>(status), [=](int* found) {
    return static_cast<pid_t>(next_system_call(SYS_wait4, pid, as_word(found), options, usage, 0, 0));
  });
}

[[gnu::noinline]] long raw_lock_all(long flags) {
  return lock_program_memory(static_cast<int>(flags), [](int its_flags) {
    return static_cast<int>(next_system_call(SYS_mlockall, its_flags, 0, 0, 0, 0, 0));
  });
}

void note_raw_futex(int operation) {
  wire::Channel* linked = link_state.channel.load();
  const int command = operation & FUTEX_CMD_MASK;
  if (linked != nullptr && linked->locks.mode.load() != 0 && linked->locks.has_raw_waits.load() == 0 &&
      (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI))
    linked->locks.has_raw_waits.store(1);
}

}  // namespace

long host::other_system_call(long number, long a, long b, long c, long d, long e, long f) {
  switch (number) {
    case SYS_rt_sigaction:
      if (static_cast<int>(a) == timer_signal) return raw_signal_action(a, b, c, d);
      break;
    case SYS_rt_sigprocmask:
      if (are_timers_running()) return raw_signal_mask(a, b, c, d);
      break;
    case SYS_rt_sigsuspend:
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
    case epoll_pwait2_call:
      if (are_timers_running()) return raw_masked_wait(number, a, b, c, d, e, f);
      break;
    case SYS_futex:
      note_raw_futex(static_cast<int>(b));
      break;
    case SYS_ptrace:
      before_ptrace(static_cast<int>(a), static_cast<pid_t>(b));
      break;
    case SYS_wait4:
      if (is_tracer.load()) return raw_wait4(a, b, c, d);
      break;
    case SYS_mlockall:
      return raw_lock_all(a);
    case SYS_setrlimit:
      before_limit(0, static_cast<int>(a), reinterpret_cast<const rlimit*>(b));
      break;
    case SYS_prlimit64:
      before_limit(static_cast<pid_t>(a), static_cast<int>(b), reinterpret_cast<const rlimit*>(c));
      break;
    default:
      break;
  }
  return next_system_call(number, a, b, c, d, e, f);
}

}  // namespace caseprof::probe
