#pragma once

// The bodies of the same tests for each framework, behind 30 ms of start-up.

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "spin.h"

// Each reading of the CPU clock lets a crowded scheduler switch between its ticks, where the timer takes no
// sample. So these short bodies read it only after a good part of the time that is left.
INLINE void spin_unwatched(std::int64_t ms) {
  const std::int64_t start_us = thread_cpu_us();
  for (std::int64_t turns = 0, used_us = 0; used_us < ms * 1000; used_us = thread_cpu_us() - start_us) {
    const std::int64_t turns_left = used_us > 200 ? turns * (ms * 1000 - used_us) / used_us : 0;
    for (const std::int64_t goal = turns + 20'000 + turns_left * 2 / 5; turns < goal; ++turns)
      asm volatile("");
  }
}

extern "C" {

FRAME inline bool start_up() {
  const int starts = ::open("starts", O_WRONLY | O_CREAT | O_APPEND, 0666);
  const bool is_noted = ::dprintf(starts, "%d\n", ::getpid()) > 0;
  ::close(starts);
  spin_unwatched(30);
  return is_noted;
}
inline const bool has_started = start_up();

FRAME inline void computes() {
  std::puts("said by computes");
  spin_unwatched(60);
}

FRAME inline void allocates() {
  std::fputs("said by allocates\n", stderr);
  for (int count = 0; count < 100; ++count) {
    void* volatile block = std::malloc(1000);
    std::free(block);
  }
  ::usleep(50'000);
}

// Also closes every descriptor that it did not open.
FRAME inline void forks() {
  for (int descriptor = 3; descriptor < 100; ++descriptor) ::close(descriptor);
  if (::fork() == 0) {
    spin_unwatched(40);
    ::_exit(0);
  }
  ::wait(nullptr);
}

FRAME inline void crashes() {
  spin_unwatched(40);
  std::raise(SIGSEGV);
}

FRAME inline void hangs() {
  spin_unwatched(40);
  for (;;) ::pause();
}

FRAME inline void exits() { std::exit(0); }

FRAME inline void comes_last() { std::printf("said by comes_last"); }
}

// ONE(name) is a test that calls the function of that name.
#define ONE_PROCESS_TESTS(ONE) \
  ONE(computes) ONE(allocates) ONE(forks) ONE(crashes) ONE(hangs) ONE(exits) ONE(comes_last)
