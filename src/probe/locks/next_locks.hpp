#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

// The locking functions that the program would have called without the hooks.
namespace caseprof::probe::locks {

// clang-format off
#define CASEPROF_LOCK_FUNCTIONS(X) \
  X(mutex_lock) X(mutex_trylock) X(mutex_timedlock) X(mutex_clocklock) X(mutex_unlock) \
  X(rwlock_rdlock) X(rwlock_tryrdlock) X(rwlock_timedrdlock) X(rwlock_clockrdlock) \
  X(rwlock_wrlock) X(rwlock_trywrlock) X(rwlock_timedwrlock) X(rwlock_clockwrlock) X(rwlock_unlock) \
  X(spin_lock) X(spin_trylock) X(spin_unlock) X(cond_clockwait) \
  X(cond_wait) X(cond_timedwait) X(cond_signal) X(cond_broadcast)
// clang-format on

#define CASEPROF_ENUMERATOR(name) name,
enum class Call : std::uint8_t {
  CASEPROF_LOCK_FUNCTIONS(CASEPROF_ENUMERATOR)
  // The last four again, in their older version.
  old_cond_wait,
  old_cond_timedwait,
  old_cond_signal,
  old_cond_broadcast,
  count
};
#undef CASEPROF_ENUMERATOR

extern std::atomic<void*>
    next_calls[static_cast<std::size_t>(Call::count)];  // NOLINT(bugprone-dynamic-static-initializers)
// Whether another tool sees the calls after the hooks or before them, so that they must not make any of their
// own.
inline constinit std::atomic<bool> are_calls_watched{true};

// In the calls that the lookup itself causes, such as an allocator's, it gives a function that does nothing.
void* find_next_call(Call call);

template <typename... Arguments>
[[gnu::always_inline]] inline int forward(Call call, Arguments... arguments) {
  void* next = next_calls[static_cast<std::size_t>(call)].load(std::memory_order_relaxed);
  if (next == nullptr) [[unlikely]]
    next = find_next_call(call);
  return reinterpret_cast<int (*)(Arguments...)>(next)(arguments...);
}

// Whether the loader gives the program's calls to the C library, past the hooks.
bool are_hooks_bypassed();

}  // namespace caseprof::probe::locks
