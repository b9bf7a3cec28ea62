#pragma once

#include <stdio.h>
#include <time.h>

#include "require.h"
#include "spin.h"

INLINE int64_t wall_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

// An interrupted sleep ends the program.
#define SLEEP_MS(ms) REQUIRE(nanosleep(&(struct timespec){0, (ms)*1000000L}, NULL) == 0)

// Prints how long a call really took, which on a busy machine is longer than it asked for.
#define TIMED(function)                                          \
  do {                                                           \
    const int64_t timed_start = wall_ns();                       \
    function();                                                  \
    printf(#function " %ld\n", (long)(wall_ns() - timed_start)); \
  } while (0)
