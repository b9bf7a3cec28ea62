// family PROGRAM ARG...: works 100 ms in each of two threads, a forked child and itself, then becomes
// PROGRAM.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "require.h"
#include "spin.h"

FRAME void* in_thread(void* name) {
  pthread_setname_np(pthread_self(), name);
  printf("%s %d\n", (const char*)name, gettid());
  SPIN_MS(100);
  return NULL;
}

FRAME void in_child(void) { SPIN_MS(100); }
FRAME void before_exec(void) { SPIN_MS(100); }

int main(int argc, char** argv) {
  REQUIRE(argc > 1);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    in_child();
    return 0;
  }
  pthread_t left, right;
  REQUIRE(pthread_create(&left, NULL, in_thread, "left") == 0);
  REQUIRE(pthread_create(&right, NULL, in_thread, "right") == 0);
  pthread_join(left, NULL);
  pthread_join(right, NULL);
  REQUIRE(waitpid(child, NULL, 0) == child);
  before_exec();
  printf("parent %d\nchild %d\n", getpid(), child);
  fflush(stdout);
  REQUIRE(execv(argv[1], argv + 1) == 0);
}
