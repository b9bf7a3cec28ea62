#pragma once

#include <stdio.h>
#include <sys/resource.h>

// Prints the nanoseconds of CPU time that the kernel has charged to this process.
static inline void print_cpu_ns(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  const long seconds = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec;
  const long microseconds = usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
  printf("%ld\n", (seconds * 1000000 + microseconds) * 1000);
}
