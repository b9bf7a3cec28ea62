#pragma once

#include <stdint.h>
#include <time.h>

// A function that keeps its own frame and its own name. GCC would otherwise clone or merge it.
#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif
#define INLINE static inline __attribute__((always_inline))

INLINE int64_t thread_cpu_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

// Works in the calling function until the thread has used this much CPU time, however busy the machine is.
// Reading that clock is a system call, so there are about 0.1 ms of user code between readings.
// A macro, because a function would be the leaf of every stack, as an inline frame at least.
#define SPIN_MS(ms)                                                                                  \
  for (const int64_t spin_end = thread_cpu_us() + (int64_t)((ms)*1000); thread_cpu_us() < spin_end;) \
    for (uint64_t spin_turn = 0, spin_value = 1; spin_turn < 100000; ++spin_turn)                    \
  __asm__ volatile("" : "=r"(spin_value) : "0"(spin_value * spin_value))
