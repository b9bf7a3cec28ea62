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

INLINE int64_t read_clock_us(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

INLINE int64_t thread_cpu_us(void) { return read_clock_us(CLOCK_THREAD_CPUTIME_ID); }

// Works in the calling function until the thread has used this much CPU time, however busy the machine is.
// Each reading of that clock lets a crowded scheduler switch between its ticks, where the timer takes no
// sample, so it is read only once the time that was left has elapsed.
// A macro, because a function would be the leaf of every stack, as an inline frame at least.
#define SPIN_MS(ms)                                                                                     \
  for (int64_t spin_left = (int64_t)((ms)*1000), spin_end = thread_cpu_us() + spin_left; spin_left > 0; \
       spin_left = spin_end - thread_cpu_us())                                                          \
    for (const int64_t spin_until = read_clock_us(CLOCK_MONOTONIC) + spin_left;                         \
         read_clock_us(CLOCK_MONOTONIC) < spin_until;)                                                  \
      for (uint64_t spin_turn = 0, spin_value = 1; spin_turn < 100000; ++spin_turn)                     \
  __asm__ volatile("" : "=r"(spin_value) : "0"(spin_value * spin_value))
