// Programs that take charge of signals.
#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <unistd.h>

#include "habits.h"

static sigset_t block_all(void) {
  sigset_t all;
  sigfillset(&all);
  REQUIRE(sigprocmask(SIG_SETMASK, &all, NULL) == 0);
  return all;
}

HABIT(blocks_signals) {
  block_all();
  SPIN_MS(30);
  sigset_t pending;
  REQUIRE(sigpending(&pending) == 0 && sigisemptyset(&pending));
}

HABIT(waits_for_any_signal) {
  const sigset_t all = block_all();
  const int queue = signalfd(-1, &all, SFD_NONBLOCK);
  for (int turn = 0; turn < 10; ++turn) {
    SPIN_MS(5);
    struct signalfd_siginfo arrived;
    REQUIRE(read(queue, &arrived, sizeof arrived) < 0 && errno == EAGAIN);
    REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0, 1000000}) < 0 && errno == EAGAIN);
    int number = 0;
    REQUIRE(raise(SIGRTMAX) == 0 && sigwait(&all, &number) == 0 && number == SIGRTMAX);
  }
}

HABIT(resets_signals) {
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
}

static volatile sig_atomic_t own_ticks;
static void count_tick(int number) { own_ticks += number == SIGPROF; }

HABIT(profiles_itself) {
  REQUIRE(signal(SIGPROF, count_tick) == SIG_DFL);
  SPIN_MS(20);
  REQUIRE(own_ticks == 0);
  const int64_t start_us = thread_cpu_us();
  REQUIRE(setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL) == 0);
  while (own_ticks < 5) {
    SPIN_MS(1);
    REQUIRE(thread_cpu_us() - start_us < 2000000);
  }
}
