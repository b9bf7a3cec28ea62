#include "probe/user_clock.hpp"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <ctime>

#include "probe/system_call.hpp"
#include "probe/thread_clock.hpp"
#include "probe/timer_signal.hpp"

namespace caseprof::probe {
namespace {

// The low bits of a thread's clock.
enum class ThreadClock : std::uint8_t { all_ticks, user_ticks, exact };

std::int64_t read_own_clock(ThreadClock kind) {
  timespec time{};
  system_call(SYS_clock_gettime, (cpu_clock_of(0) & ~3) | static_cast<int>(kind), &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

long start_user_clock(pid_t tid, std::int64_t period_ns) {
  // For a signal that cannot be queued, the kernel sends SIGIO, which would end the program.
  constexpr rlim_t ample_signals = 4096;
  rlimit signals{};
  if (system_call(SYS_prlimit64, 0, RLIMIT_SIGPENDING, nullptr, &signals) != 0 ||
      signals.rlim_cur < ample_signals)
    return 0;
  perf_event_attr attributes{
      .type = PERF_TYPE_SOFTWARE, .size = PERF_ATTR_SIZE_VER0, .config = PERF_COUNT_SW_CPU_CLOCK};
  attributes.sample_period = period_ns;
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  const long event = system_call(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (event < 0) return 0;
  const f_owner_ex owner{F_OWNER_TID, tid};
  const bool signals_thread = system_call(SYS_fcntl, event, F_SETSIG, timer_signal) == 0 &&
                              system_call(SYS_fcntl, event, F_SETOWN_EX, &owner) == 0 &&
                              system_call(SYS_fcntl, event, F_SETFL, O_ASYNC) == 0;
  const long mapping =
      signals_thread ? system_call(SYS_mmap, nullptr, arch::page_size(), PROT_READ, MAP_SHARED, event, 0) : 0;
  system_call(SYS_close, event);
  return mapping > 0 ? mapping : 0;
}

void stop_user_clock(long mapping) {
  if (mapping != 0) system_call(SYS_munmap, mapping, arch::page_size());
}

std::int64_t thread_cpu_ns() { return read_own_clock(ThreadClock::exact); }

std::int64_t kernel_ticks_ns() {
  const std::int64_t all_ns = read_own_clock(ThreadClock::all_ticks);
  return all_ns - read_own_clock(ThreadClock::user_ticks);
}

}  // namespace caseprof::probe
