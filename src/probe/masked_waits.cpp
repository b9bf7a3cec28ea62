#include "probe/masked_waits.hpp"

#include "probe/guards/next_calls.hpp"
#include "probe/thread_timers.hpp"

namespace caseprof::probe {
namespace {

// A timer that starts during the wait is a whole period away from its first signal.
template <typename... Arguments>
[[gnu::always_inline]] inline int forward_wait(const void* mask, Wrapper wrapper, Arguments... arguments) {
  if (mask == nullptr || !are_timers_running()) return call_next(wrapper, arguments...);
  return wait_under_mask(mask, [=] { return call_next(wrapper, arguments...); });
}

}  // namespace

// Under other names, as libc's headers declare these with their own types and attributes.
#pragma GCC visibility push(default)
int hooked_sigsuspend(const void* mask) asm("sigsuspend");
int hooked_sigpause(int number) asm("__xpg_sigpause");
int hooked_ppoll(void* files, unsigned long count, const void* limit, const void* mask) asm("ppoll");
int hooked_checked_ppoll(void* files, unsigned long count, const void* limit, const void* mask,
                         unsigned long size) asm("__ppoll_chk");
int hooked_pselect(int count, void* in, void* out, void* odd, const void* limit,
                   const void* mask) asm("pselect");
int hooked_epoll_pwait(int poller, void* events, int count, int limit, const void* mask) asm("epoll_pwait");
int hooked_epoll_pwait2(int poller, void* events, int count, const void* limit,
                        const void* mask) asm("epoll_pwait2");
#pragma GCC visibility pop

int hooked_sigsuspend(const void* mask) { return forward_wait(mask, Wrapper::sigsuspend, mask); }

int hooked_sigpause(int number) {
  const std::uint64_t others = ~arch::signal_bit(number);
  return forward_wait(&others, Wrapper::__xpg_sigpause, number);
}

int hooked_ppoll(void* files, unsigned long count, const void* limit, const void* mask) {
  return forward_wait(mask, Wrapper::ppoll, files, count, limit, mask);
}

int hooked_checked_ppoll(void* files, unsigned long count, const void* limit, const void* mask,
                         unsigned long size) {
  return forward_wait(mask, Wrapper::__ppoll_chk, files, count, limit, mask, size);
}

int hooked_pselect(int count, void* in, void* out, void* odd, const void* limit, const void* mask) {
  return forward_wait(mask, Wrapper::pselect, count, in, out, odd, limit, mask);
}

int hooked_epoll_pwait(int poller, void* events, int count, int limit, const void* mask) {
  return forward_wait(mask, Wrapper::epoll_pwait, poller, events, count, limit, mask);
}

int hooked_epoll_pwait2(int poller, void* events, int count, const void* limit, const void* mask) {
  return forward_wait(mask, Wrapper::epoll_pwait2, poller, events, count, limit, mask);
}

}  // namespace caseprof::probe
