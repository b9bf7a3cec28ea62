#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

// The wrappers of system calls that the program would have called without the hooks.
namespace caseprof::probe {

// clang-format off
#define CASEPROF_WRAPPERS(X) \
  X(syscall) X(prctl) X(clock_gettime) X(gettimeofday) X(execve) X(execv) X(execvp) X(execvpe) X(fexecve) \
  X(execveat) X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(sigsuspend) X(__xpg_sigpause) X(ppoll) \
  X(__ppoll_chk) X(pselect) X(epoll_pwait) X(epoll_pwait2) X(ptrace) X(wait) X(waitpid) X(wait3) X(wait4) \
  X(waitid) X(mlockall) X(setrlimit) X(setrlimit64) X(prlimit) X(prlimit64) X(makecontext)
// clang-format on

#define CASEPROF_ENUMERATOR(name) name,
enum class Wrapper : std::uint8_t { CASEPROF_WRAPPERS(CASEPROF_ENUMERATOR) count };
#undef CASEPROF_ENUMERATOR

// Null until the library's constructors have run.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
extern std::atomic<void*> next_wrappers[static_cast<std::size_t>(Wrapper::count)];

inline void* known_wrapper(Wrapper wrapper) {
  return next_wrappers[static_cast<std::size_t>(wrapper)].load(std::memory_order_relaxed);
}
// Looks it up if need be. Not for those that allocators and sanitizers call while they set themselves up.
void* find_wrapper(Wrapper wrapper);

template <typename Result = int, typename... Arguments>
[[gnu::always_inline]] inline Result call_next(Wrapper wrapper, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(find_wrapper(wrapper))(arguments...);
}

// Makes the program's own call, and sets errno as libc would.
long call_kernel(long number, long a, long b, long c, long d, long e, long f);

[[gnu::always_inline]] inline long next_system_call(long number, long a, long b, long c, long d, long e,
                                                    long f) {
  void* const next = known_wrapper(Wrapper::syscall);
  if (next == nullptr) return call_kernel(number, a, b, c, d, e, f);
  return reinterpret_cast<long (*)(long, ...)>(next)(number, a, b, c, d, e, f);
}

}  // namespace caseprof::probe
