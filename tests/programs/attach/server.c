// Prints its id, then obeys lines of standard input such as "work 50", and answers each when it is done.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "require.h"
#include "spin.h"

static int orders[2];
static int answers[2];

FRAME void work(int ms) { SPIN_MS(ms); }
FRAME void thread_work(int ms) { SPIN_MS(ms); }
FRAME void child_work(int ms) { SPIN_MS(ms); }
FRAME void worker_work(int ms) { SPIN_MS(ms); }

static void* thread_main(void* ms) {
  prctl(PR_SET_NAME, "late-thread");
  thread_work(*(int*)ms);
  return NULL;
}

static void run_child(int ms, int us) {
  if (fork() == 0) {
    if (ms > 0) child_work(ms);
    while (thread_cpu_us() < us) continue;
    _exit(0);
  }
  wait(NULL);
}

static pid_t start_worker(int is_private) {
  REQUIRE(pipe(orders) == 0 && pipe(answers) == 0);
  pid_t worker = fork();
  if (worker > 0) {
    REQUIRE(read(answers[0], &worker, sizeof worker) == sizeof worker);
    return worker;
  }
  close(orders[1]);
  prctl(PR_SET_NAME, "worker");
  prctl(PR_SET_DUMPABLE, !is_private);
  int ms = getpid();
  while (write(answers[1], &ms, sizeof ms) > 0 && read(orders[0], &ms, sizeof ms) > 0) worker_work(ms);
  _exit(0);
}

static int obey(const char* order, int number) {
  if (strcmp(order, "work") == 0) work(number);
  if (strcmp(order, "child") == 0) run_child(number, 0);
  if (strcmp(order, "brief-children") == 0) {
    for (int child = 0; child < number; ++child) run_child(0, 500);
  }
  if (strcmp(order, "ignore-children") == 0) signal(SIGCHLD, SIG_IGN);
  if (strcmp(order, "start-worker") == 0) return start_worker(number);
  if (strcmp(order, "worker") == 0)
    REQUIRE(write(orders[1], &number, sizeof number) > 0 && read(answers[0], &number, sizeof number) > 0);
  if (strcmp(order, "thread") == 0) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, thread_main, &number) == 0);
    pthread_join(thread, NULL);
  }
  return 0;
}

int main(void) {
  setlinebuf(stdout);
  printf("%d\n", getpid());
  char line[64];
  while (fgets(line, sizeof line, stdin)) {
    const char* order = strsep(&(char*){line}, " ");
    printf("%d\n", obey(order, atoi(order + strlen(order) + 1)));
  }
}
