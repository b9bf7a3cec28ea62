#pragma once

#include "require.h"
#include "spin.h"

// A habit is something that programs do and a profiler could disturb. It exits with 1 if it was disturbed.
// main finds it by name.
#ifdef __cplusplus
#define HABIT(name) extern "C" FRAME void name()
#else
#define HABIT(name) FRAME void name(void)
#endif

#define REPEAT_FOR_CPU_MS(ms) \
  for (const int64_t repeat_end = thread_cpu_us() + (int64_t)(ms)*1000; thread_cpu_us() < repeat_end;)

// SPIN_MS for a program that may have forbidden itself the cycle counter, and so the elapsed time. It reads
// the thread's clock after about a quarter of what is left.
#define WORK_MS(ms)                                                                                 \
  for (int64_t work_end = thread_cpu_us() + (int64_t)(ms)*1000, work_left = 0;                      \
       (work_left = work_end - thread_cpu_us()) > 0;)                                               \
    for (int64_t work_turn = 0, work_value = 1; work_turn < 250 * work_left + 2000000; ++work_turn) \
  __asm__ volatile("imul %0, %0" : "+r"(work_value))
