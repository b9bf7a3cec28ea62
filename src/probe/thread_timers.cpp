#include "probe/thread_timers.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "probe/fork_wiping.hpp"
#include "probe/messages.hpp"
#include "probe/stand_down.hpp"
#include "probe/system_call.hpp"
#include "probe/thread_clock.hpp"
#include "probe/timer_signal.hpp"
#include "probe/user_clock.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::probe {
namespace {

struct ThreadTimer {
  pid_t tid;
  int id;
  long user_clock;
};

// Zeroed in a forked child, which inherits no timers and must not inherit the lock.
struct alignas(arch::largest_page_size) TimerTable {
  static constexpr std::size_t capacity = 16384;

  std::atomic<bool> is_locked;  // only while threads start and timers change
  std::atomic<std::int64_t> period_ns;
  std::atomic<bool> is_beside_perf;
  std::size_t count;
  std::size_t count_after_sweep;
  ThreadTimer timers[capacity];
};
constinit TimerTable timer_table{};

// A forked child goes on sampling only if its parent did.
bool were_timers_running = false;
constinit std::atomic<wire::Hazard> hazard_to_timers{wire::Hazard::none};

class TableLock {
 public:
  TableLock() {
    const timespec pause{0, 20'000};
    while (timer_table.is_locked.exchange(true)) system_call(SYS_nanosleep, &pause, nullptr);
  }
  TableLock(const TableLock&) = delete;
  TableLock& operator=(const TableLock&) = delete;
  ~TableLock() { timer_table.is_locked.store(false); }
};

template <typename Condition>
void delete_timers_if(Condition condition) {
  ThreadTimer* const end =
      std::remove_if(timer_table.timers, timer_table.timers + timer_table.count, [&](ThreadTimer timer) {
        if (!condition(timer)) return false;
        system_call(SYS_timer_delete, timer.id);
        stop_user_clock(timer.user_clock);
        wire::Channel* linked = link_state.mapped_channel;
        if (linked != nullptr && linked->timer.own_thread(timer.tid).tid.load() == timer.tid)
          linked->timer.own_thread(timer.tid).until_ns.store(kernel_time_ns());
        return true;
      });
  timer_table.count = end - timer_table.timers;
}

// A timer outlives its thread, and counts against the user's limit of pending signals.
void sweep_timers() {
  if (timer_table.count < std::min(2 * timer_table.count_after_sweep + 16, TimerTable::capacity)) return;
  const long pid = system_call(SYS_getpid);
  delete_timers_if([pid](ThreadTimer timer) { return system_call(SYS_tgkill, pid, timer.tid, 0) != 0; });
  timer_table.count_after_sweep = timer_table.count;
}

void start_timer(wire::Channel& linked, pid_t tid) {
  std::int64_t period_ns = timer_table.period_ns.load();
  const bool is_beside_perf = timer_table.is_beside_perf.load();
  const long user_clock = is_beside_perf ? start_user_clock(tid, period_ns) : 0;
  sigevent notice{.sigev_signo = timer_signal, .sigev_notify = SIGEV_THREAD_ID};
  notice._sigev_un._tid = tid;
  if (user_clock != 0) {
    constexpr std::int64_t less_than_any_tick_ns = 10'000;
    notice.sigev_value.sival_int = kernel_timer_value;
    period_ns = less_than_any_tick_ns;
    if (tid == thread_id()) begin_kernel_time();
  }
  int id = 0;
  const long result = timer_table.count < TimerTable::capacity
                          ? system_call(SYS_timer_create, cpu_clock_of(tid), &notice, &id)
                          : -EAGAIN;
  if (result != 0) {
    if (result != -EINVAL) ++linked.timer.threads_without_timer;  // else the thread has just ended
    return stop_user_clock(user_clock);
  }
  const timespec period{period_ns / 1'000'000'000, period_ns % 1'000'000'000};
  const itimerspec schedule{period, period};
  system_call(SYS_timer_settime, id, 0, &schedule, nullptr);
  timer_table.timers[timer_table.count++] = {tid, id, user_clock};
  if (!is_beside_perf) return;
  wire::TimerState::OwnThread& own = linked.timer.own_thread(tid);
  own.since_ns.store(kernel_time_ns());
  own.until_ns.store(0);
  own.tid.store(tid);
}

void start_all_timers(wire::Channel& linked) {
  const pid_t own_tid = thread_id();
  start_timer(linked, own_tid);
  const long folder =
      system_call(SYS_openat, AT_FDCWD, &"/proc/self/task"[0], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) char entries[1024];
  for (long size = 0; (size = system_call(SYS_getdents64, folder, &entries[0], sizeof entries)) > 0;) {
    for (const char* next = entries; next < entries + size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(next);
      next += entry->d_reclen;
      pid_t tid = 0;
      for (const char* digit = entry->d_name; *digit >= '0' && *digit <= '9'; ++digit)
        tid = 10 * tid + (*digit - '0');
      if (tid != 0 && tid != own_tid) start_timer(linked, tid);
    }
  }
  system_call(SYS_close, folder);
}

void restart_timers_after_fork() {
  if (were_timers_running) update_timers();
}

[[gnu::constructor]] void start_timers_with_program() {
  wipe_on_fork(&timer_table, sizeof timer_table);
  ::pthread_atfork(nullptr, nullptr, restart_timers_after_fork);
  update_timers();
}

// The recorder may need the mappings of a library that was opened moments ago.
[[gnu::destructor]] void hand_over_last_samples() {
  wire::Channel* linked = link_state.channel.load();
  if (linked != nullptr && are_timers_running()) Request(*linked, wire::RequestKind::unloading).ask();
}

}  // namespace

void update_timers() {
  wire::Channel* linked = channel();
  const auto wants_own = [linked] {
    return linked != nullptr && linked->timer.period_ns.load() == 0 && linked->python.version.load() != 0;
  };
  const auto wanted_ns = [&] {
    if (linked == nullptr) return std::int64_t{0};
    return std::max<std::int64_t>(
        (wants_own() ? linked->timer.own_period_ns : linked->timer.period_ns).load(), 0);
  };
  if (wanted_ns() == timer_table.period_ns.load()) return;
  if (const wire::Hazard hazard = hazard_to_timers.load(); hazard != wire::Hazard::none)
    return report_stand_down(hazard, wire::StandDownNote::timer_only);
  const TableLock lock;
  if (hazard_to_timers.load() != wire::Hazard::none) return;
  const std::int64_t period_ns = wanted_ns();
  if (timer_table.period_ns.exchange(period_ns) == period_ns) return;
  were_timers_running = period_ns != 0;
  delete_timers_if([](ThreadTimer) { return true; });
  if (linked == nullptr || period_ns == 0) return;
  timer_table.is_beside_perf.store(wants_own());
  restart_kernel_time();
  install_timer_handler();
  start_all_timers(*linked);
}

void forbid_timers(wire::Hazard hazard) {
  wire::Hazard none = wire::Hazard::none;
  hazard_to_timers.compare_exchange_strong(none, hazard);
  hand_over_last_samples();
  const TableLock lock;
  were_timers_running = false;
  if (timer_table.period_ns.exchange(0) == 0) return;
  delete_timers_if([](ThreadTimer) { return true; });
  report_stand_down(hazard, wire::StandDownNote::timer_only);
}

bool are_timers_running() { return timer_table.period_ns.load() != 0; }

void time_this_thread() {
  wire::Channel* linked = link_state.channel.load();
  if (linked == nullptr || !are_timers_running()) return;
  const pid_t tid = thread_id();
  const TableLock lock;
  if (!are_timers_running()) return;
  // That of an ended thread with the same id, or one from start_all_timers.
  delete_timers_if([tid](ThreadTimer timer) { return timer.tid == tid; });
  sweep_timers();
  start_timer(*linked, tid);
}

void keep_timer_handler(ThreadCreation moment) {
  static std::atomic<bool> libc_has_installed_its_handler;
  if (!are_timers_running() || libc_has_installed_its_handler.load()) return;
  const TableLock lock;
  install_timer_handler();
  if (moment == ThreadCreation::done) libc_has_installed_its_handler.store(true);
}

}  // namespace caseprof::probe
