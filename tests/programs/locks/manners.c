// Prints what the locking functions answer in unusual situations, which must not depend on the profiler.
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "require.h"

#define SAY(call)                                       \
  do {                                                  \
    errno = EDOM;                                       \
    const int answer = (call);                          \
    printf("%s: %d, errno %d\n", #call, answer, errno); \
  } while (0)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static int is_waiting;

static void wait_for_waiter(void) {
  for (int seen = 0; !seen; usleep(200)) {
    pthread_mutex_lock(&mutex);
    seen = is_waiting;
    is_waiting = 0;
    pthread_mutex_unlock(&mutex);
  }
}

static void unlock_after_cancellation(void* held) { SAY(pthread_mutex_unlock(held)); }

static void* wait_for_ever(void* unused) {
  pthread_mutex_lock(&mutex);
  is_waiting = 1;
  pthread_cleanup_push(unlock_after_cancellation, &mutex);
  while (pthread_cond_wait(&condition, &mutex) == 0) {
  }
  pthread_cleanup_pop(0);
  return unused;
}

static void cancellation(void) {
  pthread_t thread;
  void* result = NULL;
  REQUIRE(pthread_create(&thread, NULL, wait_for_ever, NULL) == 0);
  wait_for_waiter();
  pthread_cancel(thread);
  pthread_join(thread, &result);
  SAY(result == PTHREAD_CANCELED);
}

static void initialize(pthread_mutex_t* made, int type, int robustness, int sharing) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, type);
  pthread_mutexattr_setrobust(&attributes, robustness);
  pthread_mutexattr_setpshared(&attributes, sharing);
  REQUIRE(pthread_mutex_init(made, &attributes) == 0);
}

static void between_processes(void) {
  pthread_mutex_t* shared =
      mmap(NULL, sizeof mutex, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  initialize(shared, PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED, PTHREAD_PROCESS_SHARED);
  int taken[2];
  REQUIRE(pipe(taken) == 0);
  const pid_t child = fork();
  if (child == 0) {
    pthread_mutex_lock(shared);
    REQUIRE(write(taken[1], "", 1) == 1);
    usleep(200000);
    _exit(pthread_mutex_unlock(shared));
  }
  char byte = 0;
  REQUIRE(read(taken[0], &byte, 1) == 1);
  SAY(pthread_mutex_lock(shared));
  SAY(pthread_mutex_unlock(shared));
  SAY(waitpid(child, NULL, 0) == child);
}

#ifndef SANITIZED
static void* die_holding(void* robust) { return pthread_mutex_lock(robust) == 0 ? NULL : robust; }

static void errors(void) {
  const struct timespec past = {1, 0};
  const struct timespec invalid = {0, -1};
  pthread_mutex_t checked;
  initialize(&checked, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED, PTHREAD_PROCESS_PRIVATE);
  SAY(pthread_mutex_unlock(&checked));
  SAY(pthread_cond_wait(&condition, &checked));
  SAY(pthread_mutex_clocklock(&checked, CLOCK_THREAD_CPUTIME_ID, &past));
  SAY(pthread_mutex_timedlock(&checked, &invalid));
  SAY(pthread_mutex_lock(&checked));
  SAY(pthread_mutex_trylock(&checked));
  SAY(pthread_cond_timedwait(&condition, &checked, &invalid));
  SAY(pthread_cond_timedwait(&condition, &checked, &past));
  SAY(pthread_mutex_unlock(&checked));

  pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
  SAY(pthread_rwlock_timedrdlock(&table, &invalid));
  SAY(pthread_rwlock_wrlock(&table));
  SAY(pthread_rwlock_rdlock(&table));
  SAY(pthread_rwlock_wrlock(&table));
  SAY(pthread_rwlock_unlock(&table));

  pthread_mutex_t robust;
  pthread_t thread;
  initialize(&robust, PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, PTHREAD_PROCESS_PRIVATE);
  REQUIRE(pthread_create(&thread, NULL, die_holding, &robust) == 0 && pthread_join(thread, NULL) == 0);
  SAY(pthread_mutex_lock(&robust));
  SAY(pthread_mutex_unlock(&robust));
  SAY(pthread_mutex_lock(&robust));
  SAY(pthread_mutex_lock(&robust));

  int word = 0;
  const struct timespec moment = {0, 1};
  SAY((int)syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &moment));
}
#endif

#if !defined(SANITIZED) && !defined(STATIC)
// The old kind is one pointer, so the new functions would write over what follows it.
int old_wait(void**, pthread_mutex_t*);
int old_signal(void**);
__asm__(
    ".symver old_wait, pthread_cond_wait@GLIBC_2.2.5\n.symver old_signal, pthread_cond_signal@GLIBC_2.2.5");
static void* old_condition[6];

static void* wait_the_old_way(void* unused) {
  pthread_mutex_lock(&mutex);
  is_waiting = 1;
  SAY(old_wait(old_condition, &mutex));
  pthread_mutex_unlock(&mutex);
  return unused;
}

static void old_version(void) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, wait_the_old_way, NULL) == 0);
  wait_for_waiter();
  old_signal(old_condition);
  pthread_join(thread, NULL);
  for (int index = 0; index < 6; ++index) SAY(old_condition[index] != NULL);
}
#endif

int main(void) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  between_processes();
  cancellation();
#ifndef SANITIZED
  errors();
#endif
#if !defined(SANITIZED) && !defined(STATIC)
  old_version();
#endif
}
