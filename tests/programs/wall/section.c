// Two runs of a section, between waits that are no part of it. The argument is one more option.
#include <caseprof/caseprof.h>
#include <pthread.h>
#include <unistd.h>

#include "timed.h"

FRAME void outside(void) { SLEEP_MS(60); }
FRAME void inside(void) { SLEEP_MS(100); }

FRAME void* idle(void* unused) {
  pause();
  return unused;
}

int main(int count, char** arguments) {
  pthread_t thread;
  REQUIRE(count == 2 && pthread_create(&thread, NULL, idle, NULL) == 0);
  const char* options[] = {"profile=wall", "rerun=merge", arguments[1], NULL};
  for (int run = 0; run < 2; ++run) {
    outside();
    caseprof_section section;
    REQUIRE(caseprof_begin("waiting", options, &section) == CASEPROF_OK);
    inside();
    REQUIRE(caseprof_end(section, CASEPROF_OUTCOME_PASSED) == CASEPROF_OK);
  }
  outside();
  return 0;
}
