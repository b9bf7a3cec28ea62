// paced HOW PERIOD_US MS: works in cycles for that much CPU time, a quarter of it in `quarter`.
//   watches   switches by the clock, on multiples of the period
//   sleeps    sleeps until each multiple, then works for half of the period
#include <string.h>

#include "habits.h"

static int64_t period_ns;

INLINE int64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

#define WORK_UNTIL(end)    \
  while (now_ns() < (end)) \
    for (uint64_t turn = 0, value = 1; turn < 300; ++turn) __asm__ volatile("imul %0, %0" : "+r"(value))

FRAME void quarter(int64_t end_ns) { WORK_UNTIL(end_ns); }
FRAME void rest(int64_t end_ns) { WORK_UNTIL(end_ns); }

int main(int argc, char** argv) {
  REQUIRE(argc == 4);
  const int sleeps = strcmp(argv[1], "sleeps") == 0;
  period_ns = atol(argv[2]) * 1000;
  const int64_t work_ns = sleeps ? period_ns / 2 : period_ns;
  for (const int64_t end_us = atol(argv[3]) * 1000; thread_cpu_us() < end_us;) {
    for (int cycle = 0; cycle < 50; ++cycle) {
      int64_t start_ns = now_ns() / period_ns * period_ns;
      if (sleeps) {
        start_ns += period_ns;
        const struct timespec start = {start_ns / 1000000000, start_ns % 1000000000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &start, NULL);
      }
      quarter(start_ns + work_ns / 4);
      rest(start_ns + work_ns);
    }
  }
}
