#pragma once

// The bodies of the same tests for each framework, behind 30 ms of start-up.

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "spin.h"

extern "C" {

FRAME inline bool start_up() {
  const int starts = ::open("starts", O_WRONLY | O_CREAT | O_APPEND, 0666);
  const bool is_noted = ::dprintf(starts, "%d\n", ::getpid()) > 0;
  ::close(starts);
  SPIN_MS(30);
  return is_noted;
}
inline const bool has_started = start_up();

FRAME inline void computes() {
  std::puts("said by computes");
  SPIN_MS(60);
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
    SPIN_MS(40);
    ::_exit(0);
  }
  ::wait(nullptr);
}

FRAME inline void crashes() {
  SPIN_MS(40);
  std::raise(SIGSEGV);
}

FRAME inline void hangs() {
  SPIN_MS(40);
  for (;;) ::pause();
}

FRAME inline void exits() { std::exit(0); }

FRAME inline void comes_last() { std::printf("said by comes_last"); }
}

// ONE(name) is a test that calls the function of that name.
#define ONE_PROCESS_TESTS(ONE) \
  ONE(computes) ONE(allocates) ONE(forks) ONE(crashes) ONE(hangs) ONE(exits) ONE(comes_last)
