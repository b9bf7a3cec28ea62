// Threads, fibers, and forks among them.
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "habits.h"

static pthread_t start(void* (*function)(void*)) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, function, NULL) == 0);
  return thread;
}

static void* work_until_cancelled(void* unused) {
  for (;;) {
    SPIN_MS(0.2);
    free(strdup("takes the allocator's lock"));
    pthread_testcancel();
  }
  return unused;
}

static void* wait_until_cancelled(void* unused) {
  REQUIRE(pause() == 0);
  return unused;
}

static void cancel(pthread_t thread) {
  void* result = NULL;
  REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

HABIT(cancels_threads) {
  for (int turn = 0; turn < 5; ++turn) {
    const pthread_t worker = start(work_until_cancelled), waiter = start(wait_until_cancelled);
    SPIN_MS(6);
    cancel(worker);
    cancel(waiter);
  }
}

// glibc makes every thread follow, by the signal that the timer engine also uses.
HABIT(sets_user_id) {
  const pthread_t worker = start(work_until_cancelled);
  for (int turn = 0; turn < 20; ++turn) {
    SPIN_MS(2);
    REQUIRE(setuid(getuid()) == 0);
  }
  cancel(worker);
}

HABIT(forks_among_threads) {
  const pthread_t worker = start(work_until_cancelled);
  for (int turn = 0; turn < 8; ++turn) {
    if (fork() == 0) {
      SPIN_MS(6);
      _exit(0);
    }
    int status = 0;
    REQUIRE(wait(&status) > 0 && status == 0);
  }
  cancel(worker);
}

static void* do_nothing(void* unused) { return unused; }

HABIT(many_short_threads) {
  for (int turn = 0; turn < 200; ++turn) {
    pthread_t threads[10];
    for (int index = 0; index < 10; ++index) threads[index] = start(do_nothing);
    for (int index = 0; index < 10; ++index) REQUIRE(pthread_join(threads[index], NULL) == 0);
  }
  int timers = 0;
  FILE* list = fopen("/proc/self/timers", "r");  // not in every kernel
  for (char line[100]; list != NULL && fgets(line, sizeof line, list);)
    timers += strncmp(line, "ID:", 3) == 0;
  REQUIRE(timers < 100);
}

static sem_t has_expired;
static void on_expiry(union sigval unused) {
  (void)unused;
  sem_post(&has_expired);
}

// With its first thread, which here no pthread_create of the program starts, glibc installs its handlers.
HABIT(lets_libc_start_a_thread) {
  sem_init(&has_expired, 0, 0);
  struct sigevent notice = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_expiry};
  timer_t timer;
  REQUIRE(timer_create(CLOCK_MONOTONIC, &notice, &timer) == 0);
  REQUIRE(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000000}}, NULL) == 0);
  REQUIRE(sem_wait(&has_expired) == 0);
}

static ucontext_t scheduler, fiber;

static void run_fiber(void) {
  for (;;) {
    SPIN_MS(0.2);
    swapcontext(&fiber, &scheduler);
  }
}

HABIT(switches_fibers) {
  enum { stack_size = 32 << 10 };
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = malloc(stack_size), .ss_size = stack_size};
  makecontext(&fiber, run_fiber, 0);
  REPEAT_FOR_CPU_MS(60) REQUIRE(swapcontext(&scheduler, &fiber) == 0);
}
