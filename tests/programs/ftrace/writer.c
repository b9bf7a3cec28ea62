// Obeys its arguments, such as "write 5 thread 3", or else lines of standard input. Its known writes go to
// descriptor 42.
#include <caseprof/caseprof.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "require.h"

enum { known = 42, other = 43, closed = 44 };

static void write_to(int descriptor, int times) {
  while (times-- > 0) REQUIRE((write(descriptor, "secret", 6) == 6) == (descriptor != closed));
}

static void* thread_main(void* times) {
  prctl(PR_SET_NAME, "scribe");
  write_to(known, *(int*)times);
  return NULL;
}

static void obey(const char* order, int number) {
  static caseprof_section section;
  if (strcmp(order, "write") == 0) write_to(known, number);
  if (strcmp(order, "other") == 0) write_to(other, number);
  if (strcmp(order, "fail") == 0) write_to(closed, number);
  if (strcmp(order, "sleep") == 0) usleep(number * 1000);
  if (strcmp(order, "raise") == 0) raise(number);
  if (strcmp(order, "mark") == 0) close(creat("marked", 0600));
  if (strcmp(order, "await") == 0) {
    while (access("go", F_OK) != 0) usleep(1000);
  }
  if (strcmp(order, "thread") == 0) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, thread_main, &number) == 0 && pthread_join(thread, NULL) == 0);
  }
  if (strcmp(order, "child") == 0) {
    if (fork() == 0) {
      write_to(known, number);
      _exit(0);
    }
    wait(NULL);
  }
  if (strcmp(order, "begin") == 0) {
    const char* options[] = {"profile=ftrace", "strict=true", NULL};
    REQUIRE(caseprof_begin("writing", options, &section) == CASEPROF_OK);
  }
  if (strcmp(order, "end") == 0) REQUIRE(caseprof_end(section, CASEPROF_OUTCOME_PASSED) == CASEPROF_OK);
}

int main(int count, char** arguments) {
  const int nowhere = open("/dev/null", O_WRONLY);
  REQUIRE(dup2(nowhere, known) == known && dup2(nowhere, other) == other);
  for (int index = 1; index + 1 < count; index += 2) obey(arguments[index], atoi(arguments[index + 1]));
  if (count > 1) return 0;
  setlinebuf(stdout);
  char order[16];
  for (int number = 0; puts("ready") >= 0 && scanf("%15s %d", order, &number) == 2;) obey(order, number);
  return 0;
}
