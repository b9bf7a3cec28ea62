// Reads each seccomp filter before it is installed, so that the library never makes a call that it forbids.

#include <fcntl.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>

#include <algorithm>
#include <ctime>

#include "probe/guards/exec_hooks.hpp"
#include "probe/guards/host.hpp"
#include "probe/guards/next_calls.hpp"
#include "probe/guards/seccomp_filter.hpp"
#include "probe/system_call.hpp"

namespace caseprof::probe {
namespace {

// All that a preloaded library of ours may make. In a new program it no longer knows the filter.
constexpr long calls_of_new_program[] = {
    SYS_faccessat,     SYS_clock_gettime, SYS_close,          SYS_connect,       SYS_futex,
    SYS_getdents64,    SYS_getpid,        SYS_getrusage,      SYS_getsockopt,    SYS_gettid,
    SYS_madvise,       SYS_mmap,          SYS_mprotect,       SYS_mremap,        SYS_msync,
    SYS_munlock,       SYS_munmap,        SYS_nanosleep,      SYS_openat,        SYS_prctl,
    SYS_pread64,       SYS_prlimit64,     SYS_read,           SYS_recvmsg,       SYS_rt_sigaction,
    SYS_rt_sigpending, SYS_rt_sigreturn,  SYS_rt_sigprocmask, SYS_sigaltstack,   SYS_socket,
    SYS_tgkill,        SYS_timer_create,  SYS_timer_delete,   SYS_timer_settime, SYS_process_vm_readv};

thread_local const sock_fprog* coming_filter;  // null for strict mode

FilterVerdict coming_verdict(long number) {
  if (coming_filter == nullptr) return FilterVerdict::may_harm;
  return verdict_of({coming_filter->filter, coming_filter->len}, number);
}

bool will_be_allowed(long number) {
  return !forbidden_calls[number].load() && coming_verdict(number) == FilterVerdict::allows;
}

// Not for ever: a signal handler may have jumped out of one.
void wait_for_calls_under_way(bool may_sleep) {
  const timespec pause{0, 1'000'000};
  for (int turn = 0; turn < 500 && may_sleep && calls_under_way.load() > 0; ++turn)
    unguarded_system_call(SYS_nanosleep, &pause, nullptr);
}

void before_restriction(const sock_fprog* filter, bool binds_all_threads) {
  coming_filter = filter;
  if (std::ranges::any_of(calls_of_new_program,
                          [](long number) { return coming_verdict(number) == FilterVerdict::may_harm; })) {
    keep_out_of_new_programs(wire::Hazard::seccomp);
  }
  if (host::borrows_memory()) return;
  host::restrict_to(will_be_allowed);
  const bool may_sleep = !forbidden_calls[SYS_nanosleep].load();
  for (long number = 0; number < arch::system_call_count; ++number)
    forbidden_calls[number].store(!will_be_allowed(number));
  if (binds_all_threads) wait_for_calls_under_way(may_sleep);
}

// Libraries ask what the kernel supports with calls that must fail.
void before_filter(long address, long flags) {
  const auto* filter = reinterpret_cast<const sock_fprog*>(address);
  if (filter != nullptr && filter->len != 0 && filter->filter != nullptr)
    before_restriction(filter, (flags & SECCOMP_FILTER_FLAG_TSYNC) != 0);
}

[[gnu::noinline]] void before_seccomp(unsigned operation, unsigned flags, long address) {
  if (operation == SECCOMP_SET_MODE_STRICT && flags == 0 && address == 0) before_restriction(nullptr, false);
  if (operation == SECCOMP_SET_MODE_FILTER) before_filter(address, flags);
}

[[gnu::noinline]] void before_prctl(int option, long mode, long address) {
  if (option == PR_SET_SECCOMP && mode == SECCOMP_MODE_STRICT) before_restriction(nullptr, false);
  if (option == PR_SET_SECCOMP && mode == SECCOMP_MODE_FILTER) before_filter(address, 0);
  if (option == PR_SET_TSC && mode == PR_TSC_SIGSEGV) {
    keep_out_of_new_programs(wire::Hazard::no_cycle_counter);
    if (!host::borrows_memory()) host::give_up_cycle_counter();
  }
}

[[gnu::noinline]] long execute_by_number(long number, long a, long b, long c, long d, long e) {
  const bool has_folder = number == SYS_execveat;
  const NewProgram program{has_folder ? static_cast<int>(a) : AT_FDCWD,
                           reinterpret_cast<const char*>(has_folder ? b : a)};
  return with_fit_environment(program, reinterpret_cast<char**>(has_folder ? d : c), [=](char* const* fit) {
    return next_system_call(number, a, b, has_folder ? c : as_word(fit), as_word(fit), e, 0);
  });
}

}  // namespace

// libc's are variadic, and like these read every argument that there could be.
#pragma GCC visibility push(default)
int hooked_prctl(int option, long a, long b, long c, long d) asm("prctl");
long hooked_syscall(long number, long a, long b, long c, long d, long e, long f) asm("syscall");
#pragma GCC visibility pop

int hooked_prctl(int option, long a, long b, long c, long d) {
  before_prctl(option, a, b);
  void* const next = known_wrapper(Wrapper::prctl);
  if (next == nullptr) return static_cast<int>(call_kernel(SYS_prctl, option, a, b, c, d, 0));
  return reinterpret_cast<int (*)(int, ...)>(next)(option, a, b, c, d);
}

// Ends in a tail call, so a thread that waits here has no frame of ours, and `clone` returns as it would.
long hooked_syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (number == SYS_seccomp) before_seccomp(static_cast<unsigned>(a), static_cast<unsigned>(b), c);
  if (number == SYS_prctl) before_prctl(static_cast<int>(a), b, c);
  if (number == SYS_execve || number == SYS_execveat) return execute_by_number(number, a, b, c, d, e);
  return host::other_system_call(number, a, b, c, d, e, f);
}

}  // namespace caseprof::probe
