// System calls that a signal would fail or cut short.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "habits.h"

static volatile sig_atomic_t has_rung;
static void ring(int number) { has_rung = number; }

HABIT(waits) {
  const int poller = epoll_create1(0);
  sigset_t alarm_only, none;
  sigemptyset(&none);
  sigemptyset(&alarm_only);
  sigaddset(&alarm_only, SIGALRM);
  sigprocmask(SIG_BLOCK, &alarm_only, NULL);
  signal(SIGALRM, ring);
  for (int turn = 0; turn < 30; ++turn) {
    SPIN_MS(0.7);
    REQUIRE(nanosleep(&(struct timespec){0, 1000000}, NULL) == 0);
    SPIN_MS(0.7);
    REQUIRE(poll(NULL, 0, 1) == 0);
    SPIN_MS(0.7);
    REQUIRE(epoll_wait(poller, &(struct epoll_event){0}, 1, 1) == 0);
    has_rung = 0;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 2000}}, NULL);
    SPIN_MS(0.7);
    sigsuspend(&none);
    REQUIRE(has_rung);
  }
}

// Each call is ended at once by a signal that it alone unblocks, whose handler must then have run.
HABIT(unblocks_while_waiting) {
  const int poller = epoll_create1(0);
  sigset_t alarm_only, none;
  sigemptyset(&none);
  sigemptyset(&alarm_only);
  sigaddset(&alarm_only, SIGALRM);
  sigprocmask(SIG_BLOCK, &alarm_only, NULL);
  signal(SIGALRM, ring);
  REPEAT_FOR_CPU_MS(150) {
    for (int call = 0; call < 400; ++call) {
      has_rung = 0;
      kill(getpid(), SIGALRM);
      if (call % 6 == 0) sigsuspend(&none);
      if (call % 6 == 1) ppoll(NULL, 0, NULL, &none);
      if (call % 6 == 2) pselect(0, NULL, NULL, NULL, NULL, &none);
      if (call % 6 == 3) epoll_pwait(poller, &(struct epoll_event){0}, 1, -1, &none);
      if (call % 6 == 4) syscall(SYS_rt_sigsuspend, &none, sizeof(uint64_t));
      if (call % 6 == 5) syscall(SYS_ppoll, NULL, 0, NULL, &none, sizeof(uint64_t));
      REQUIRE(has_rung);
    }
  }
}

HABIT(large_transfers) {
  static char buffer[1 << 20];
  enum { piece = 4096 };
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  if (fork() == 0) {
    close(ends[1]);
    // Whole pages go in, so whole pages come out.
    for (ssize_t size; (size = read(ends[0], buffer, piece)) != 0;) REQUIRE(size == piece);
    _exit(0);
  }
  REPEAT_FOR_CPU_MS(50) REQUIRE(write(ends[1], buffer, sizeof buffer) == sizeof buffer);
  close(ends[1]);
  int status = 0;
  REQUIRE(wait(&status) > 0 && status == 0);
  // This read stops at any pending signal.
  const int zeros = open("/dev/zero", O_RDONLY);
  REPEAT_FOR_CPU_MS(40) REQUIRE(read(zeros, buffer, sizeof buffer) == sizeof buffer);
}

HABIT(keeps_errno) {
  errno = EDOM;
  SPIN_MS(60);
  REQUIRE(*(volatile int*)&errno == EDOM);
}

// The new program has no environment, so no handler of a profiler's, and works for several periods.
HABIT(executes) {
  for (int turn = 0; turn < 8; ++turn) {
    if (fork() == 0) {
      SPIN_MS(2 + turn * 0.5);
      execle("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 4000 ]; do i=$((i+1)); done", NULL, (char*[]){NULL});
      _exit(1);
    }
    int status = 0;
    REQUIRE(wait(&status) > 0 && status == 0);
  }
}
