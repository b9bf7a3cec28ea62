#pragma once

#include <cerrno>
#include <cstdint>

#include "probe/system_call.hpp"
#include "probe/timer_signal.hpp"

namespace caseprof::probe {

// Makes a call that waits under another signal mask, which it reads only after the kernel has.
// When the program's signal ends such a call just as the timer's is raised, ours is delivered first, and
// returning from it blocks the other again: EINTR without a handler run. Repeating the call delivers it.
template <typename Call>
[[gnu::always_inline]] inline auto wait_under_mask(const void* mask, Call call) {
  for (const int saved_errno = errno;; errno = saved_errno) {
    timer_followed_interruption.store(false, std::memory_order_relaxed);
    const auto result = call();
    if (result != -1 || errno != EINTR || !timer_followed_interruption.load()) return result;
    std::uint64_t blocked_and_pending = 0;
    system_call(SYS_rt_sigpending, &blocked_and_pending, sizeof blocked_and_pending);
    if ((blocked_and_pending & ~*static_cast<const std::uint64_t*>(mask)) == 0) return result;
  }
}

}  // namespace caseprof::probe
