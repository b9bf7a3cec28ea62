// Each hook passes its call on with the same arguments and result. While locks are not recorded, that is a
// jump.

#include <pthread.h>

#include <algorithm>
#include <cerrno>

#include "arch/arch.hpp"
#include "probe/locks/lock_events.hpp"
#include "probe/locks/next_locks.hpp"
#include "probe/locks/sleepers.hpp"
#include "probe/system_call.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::probe::locks {
namespace {

// Of a mutex's `__kind`, which glibc cannot change, since static initializers hold it.
constexpr int owned_kinds = 16 | 32 | 64;  // robust, or with priorities
constexpr int process_shared_kind = 128;

template <typename Word>
Word peek(const Word& word) {
  return __atomic_load_n(&word, __ATOMIC_RELAXED);
}

Use use_of(pthread_mutex_t* mutex, bool /*is_shared*/ = false) {
  return {static_cast<std::uint64_t>(as_word(mutex)), sizeof *mutex, false,
          (peek(mutex->__data.__kind) & process_shared_kind) != 0};
}
Use use_of(pthread_rwlock_t* lock, bool is_shared) {
  return {static_cast<std::uint64_t>(as_word(lock)), sizeof *lock, is_shared, lock->__data.__shared != 0};
}
Use use_of(pthread_spinlock_t* lock, bool /*is_shared*/ = false) {
  return {static_cast<std::uint64_t>(as_word(lock)), sizeof *lock};
}

// Trying those kinds is not without effect: it leaves a mutex that cannot be recovered locked.
bool may_try(pthread_mutex_t* mutex) { return (peek(mutex->__data.__kind) & owned_kinds) == 0; }
bool may_try(const volatile void* /*lock*/) { return true; }

// Where a lock cannot be tried first.
bool seems_taken(pthread_mutex_t* mutex, bool /*is_shared*/) {
  return peek(mutex->__data.__lock) != 0 && peek(mutex->__data.__owner) != thread_id();
}
bool seems_taken(pthread_rwlock_t* lock, bool is_shared) {
  return peek(lock->__data.__cur_writer) != 0 || (!is_shared && peek(lock->__data.__readers) >> 3 != 0);
}
bool seems_taken(pthread_spinlock_t* lock, bool /*is_shared*/) { return arch::is_spin_lock_taken(*lock); }

bool has_lock(int result) { return result == 0 || result == EOWNERDEAD; }

constexpr bool reads(Call attempt) { return attempt == Call::rwlock_tryrdlock; }

template <Call call, Call attempt, typename Lock, typename... Limit>
[[gnu::noinline]] int take_slowly(std::uint32_t mode, Caller caller, bool is_busy, Lock* lock,
                                  Limit... limit) {
  Use use = use_of(lock, reads(attempt));
  use.is_timed = sizeof...(limit) > 0;
  const bool waits = is_busy || seems_taken(lock, use.is_shared);
  if (waits) begin_wait(use, mode);
  const int result = forward(call, lock, limit...);
  if (waits) end_wait(use, result);
  if (has_lock(result)) note_taken(use, mode, caller);
  return result;
}

template <Call call, Call attempt, typename Lock, typename... Limit>
[[gnu::noinline]] int take_recorded(std::uint32_t mode, Lock* lock, Limit... limit) {
  const Caller caller = CASEPROF_CALLER;
  // A timed call may refuse its limit even if the lock is free.
  if (sizeof...(limit) > 0 || are_calls_watched.load(std::memory_order_relaxed) || !may_try(lock))
    return take_slowly<call, attempt>(mode, caller, false, lock, limit...);
  const int result = forward(attempt, lock);
  if (result != 0) return take_slowly<call, attempt>(mode, caller, result == EBUSY, lock, limit...);
  note_taken(use_of(lock, reads(attempt)), mode, caller);
  return 0;
}

template <Call call, Call attempt, typename Lock, typename... Limit>
[[gnu::always_inline]] inline int take(Lock* lock, Limit... limit) {
  const std::uint32_t mode = recording_mode();
  return mode == 0 ? forward(call, lock, limit...) : take_recorded<call, attempt>(mode, lock, limit...);
}

template <Call attempt, typename Lock>
[[gnu::noinline]] int try_recorded(std::uint32_t mode, Lock* lock) {
  const Caller caller = CASEPROF_CALLER;
  const int result = forward(attempt, lock);
  if (has_lock(result)) note_taken(use_of(lock, reads(attempt)), mode, caller);
  return result;
}

template <Call attempt, typename Lock>
[[gnu::always_inline]] inline int try_to_take(Lock* lock) {
  const std::uint32_t mode = recording_mode();
  return mode == 0 ? forward(attempt, lock) : try_recorded<attempt>(mode, lock);
}

// A word of 1 means that any waiter is already awake, and waits for a CPU rather than for this holder.
bool frees_waiters(pthread_mutex_t* mutex) {
  return peek(mutex->__data.__lock) != 1 && peek(mutex->__data.__count) <= 1;
}
// Only the last reader does, but two may leave at once.
bool frees_waiters(pthread_rwlock_t* lock) {
  return peek(lock->__data.__cur_writer) != 0 || peek(lock->__data.__readers) >> 3 <= 2;
}
bool frees_waiters(pthread_spinlock_t* /*lock*/) { return true; }

bool is_held_shared(pthread_rwlock_t* lock) { return peek(lock->__data.__cur_writer) == 0; }
bool is_held_shared(const volatile void* /*lock*/) { return false; }

template <typename Lock>
[[gnu::always_inline]] inline void before_release(Lock* lock) {
  const Caller taker = note_released(as_word(lock));
  if (is_wanted(as_word(lock)) && frees_waiters(lock)) [[unlikely]]
    report_release(use_of(lock, is_held_shared(lock)), taker, CASEPROF_CALLER);
}

template <Call call, typename Lock>
[[gnu::always_inline]] inline int release(Lock* lock) {
  if (recording_mode() != 0) before_release(lock);
  return forward(call, lock);
}

struct Sleep {
  Sleeper* sleeper;
  pthread_mutex_t* mutex;
  std::uint32_t mode;
  Caller caller;
  std::int64_t signal_ns;
};

// Also for a thread that is cancelled, which has the mutex again too.
void wake_up(void* argument) {
  Sleep& sleep = *static_cast<Sleep*>(argument);
  sleep.signal_ns = end_sleep(sleep.sleeper);
  --demand_for(as_word(sleep.mutex)).waiters;
  note_taken(use_of(sleep.mutex), sleep.mode, sleep.caller);
}

// On our clock. The condition's own is the calendar or the monotonic one, and the limit has just passed on
// it.
std::int64_t passed_limit_ns(const timespec* limit) {
  const std::int64_t limit_ns =
      std::clamp<std::int64_t>(limit->tv_sec, 0, 1L << 33) * 1'000'000'000 + limit->tv_nsec;
  const std::int64_t now_ns = kernel_time_ns();
  const std::int64_t shifted_ns = limit_ns + clock_shift_ns.load();
  return shifted_ns <= now_ns ? shifted_ns : limit_ns - kernel_time_ns(CLOCK_REALTIME) + now_ns;
}
std::int64_t passed_limit_ns(clockid_t /*clock*/, const timespec* limit) { return passed_limit_ns(limit); }
std::int64_t passed_limit_ns() { return 0; }

template <typename... Limit>
[[gnu::noinline]] int sleep_recorded(Call call, std::uint32_t mode, pthread_cond_t* condition,
                                     pthread_mutex_t* mutex, Limit... limit) {
  before_release(mutex);
  const std::int64_t start_ns = sizeof...(limit) > 0 ? kernel_time_ns() : 0;
  Sleep sleep{begin_sleep(condition), mutex, mode, CASEPROF_CALLER, 0};
  ++demand_for(as_word(mutex)).waiters;
  volatile int result = 0;
  pthread_cleanup_push(wake_up, &sleep);
  result = forward(call, condition, mutex, limit...);
  pthread_cleanup_pop(1);
  const std::int64_t woken_ns =
      result == ETIMEDOUT ? std::max(start_ns, passed_limit_ns(limit...)) : sleep.signal_ns;
  if (result != ETIMEDOUT && !has_lock(result)) {
    if (result != EINVAL) note_released(as_word(mutex));
  } else if (woken_ns > 0) {
    report_retaking(use_of(mutex), woken_ns);
  }
  return result;
}

template <typename... Limit>
[[gnu::always_inline]] inline int sleep_on(Call call, pthread_cond_t* condition, pthread_mutex_t* mutex,
                                           Limit... limit) {
  const std::uint32_t mode = recording_mode();
  return mode == 0 ? forward(call, condition, mutex, limit...)
                   : sleep_recorded(call, mode, condition, mutex, limit...);
}

[[gnu::always_inline]] inline int wake(Call call, pthread_cond_t* condition, bool wakes_all) {
  if (recording_mode() != 0) note_signal(condition, wakes_all);
  return forward(call, condition);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses): libc's names
// are reserved
#pragma GCC visibility push(default)
extern "C" {

#define CASEPROF_TAKING_HOOKS(Lock, blocking, attempt)                                              \
  int pthread_##blocking(Lock* lock) noexcept { return take<Call::blocking, Call::attempt>(lock); } \
  int pthread_##attempt(Lock* lock) noexcept { return try_to_take<Call::attempt>(lock); }
#define CASEPROF_TIMED_HOOKS(Lock, timed, clocked, attempt)                            \
  int pthread_##timed(Lock* lock, const timespec* limit) noexcept {                    \
    return take<Call::timed, Call::attempt>(lock, limit);                              \
  }                                                                                    \
  int pthread_##clocked(Lock* lock, clockid_t clock, const timespec* limit) noexcept { \
    return take<Call::clocked, Call::attempt>(lock, clock, limit);                     \
  }

CASEPROF_TAKING_HOOKS(pthread_mutex_t, mutex_lock, mutex_trylock)
CASEPROF_TAKING_HOOKS(pthread_rwlock_t, rwlock_rdlock, rwlock_tryrdlock)
CASEPROF_TAKING_HOOKS(pthread_rwlock_t, rwlock_wrlock, rwlock_trywrlock)
CASEPROF_TAKING_HOOKS(pthread_spinlock_t, spin_lock, spin_trylock)
CASEPROF_TIMED_HOOKS(pthread_mutex_t, mutex_timedlock, mutex_clocklock, mutex_trylock)
CASEPROF_TIMED_HOOKS(pthread_rwlock_t, rwlock_timedrdlock, rwlock_clockrdlock, rwlock_tryrdlock)
CASEPROF_TIMED_HOOKS(pthread_rwlock_t, rwlock_timedwrlock, rwlock_clockwrlock, rwlock_trywrlock)

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept { return release<Call::mutex_unlock>(mutex); }
int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept { return release<Call::rwlock_unlock>(lock); }
int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept { return release<Call::spin_unlock>(lock); }

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* limit) {
  return sleep_on(Call::cond_clockwait, condition, mutex, clock, limit);
}

#define CASEPROF_CONDITION_HOOKS(prefix, version)                                      \
  int caseprof_##prefix##_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {    \
    return sleep_on(Call::prefix##_wait, condition, mutex);                            \
  }                                                                                    \
  int caseprof_##prefix##_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, \
                                    const timespec* limit) {                           \
    return sleep_on(Call::prefix##_timedwait, condition, mutex, limit);                \
  }                                                                                    \
  int caseprof_##prefix##_signal(pthread_cond_t* condition) {                          \
    return wake(Call::prefix##_signal, condition, false);                              \
  }                                                                                    \
  int caseprof_##prefix##_broadcast(pthread_cond_t* condition) {                       \
    return wake(Call::prefix##_broadcast, condition, true);                            \
  }                                                                                    \
  asm(".symver caseprof_" #prefix "_wait, pthread_cond_wait" version                   \
      ", remove\n"                                                                     \
      ".symver caseprof_" #prefix "_timedwait, pthread_cond_timedwait" version         \
      ", remove\n"                                                                     \
      ".symver caseprof_" #prefix "_signal, pthread_cond_signal" version               \
      ", remove\n"                                                                     \
      ".symver caseprof_" #prefix "_broadcast, pthread_cond_broadcast" version ", remove");

CASEPROF_CONDITION_HOOKS(cond, "@@" CASEPROF_CONDITION_VERSION)
#ifdef CASEPROF_HAS_OLD_CONDITIONS
CASEPROF_CONDITION_HOOKS(old_cond, "@" CASEPROF_FIRST_VERSION)
#endif
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)

}  // namespace caseprof::probe::locks
