// events MODE [OPTION]: the main thread and one other each cause a known number of events. MODE is "plain",
// "section", or "served" to wait for a line of input before and for its end after.
#include <caseprof/caseprof.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "require.h"
#include "spin.h"

enum { pages = 3000, sleeps = 100, moves = 40, page_size = 4096 };

static void touch_pages(void) {
  const size_t size = (size_t)pages * page_size;
  volatile char* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise((void*)memory, size, MADV_NOHUGEPAGE);
  for (size_t at = 0; at < size; at += page_size) memory[at] = 1;
}

static void move_between_cpus(void) {
  cpu_set_t allowed;
  REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  for (int move = 0; move < moves && CPU_COUNT(&allowed) > 1; ++move) {
    cpu_set_t others = allowed;
    CPU_CLR(sched_getcpu(), &others);
    REQUIRE(sched_setaffinity(0, sizeof others, &others) == 0);
  }
  REQUIRE(sched_setaffinity(0, sizeof allowed, &allowed) == 0);
}

static void* cause_events(void* unused) {
  touch_pages();
  for (int turn = 0; turn < sleeps; ++turn) usleep(300);
  move_between_cpus();
  SPIN_MS(20);
  return unused;
}

int main(int count, char** arguments) {
  const int is_served = strcmp(arguments[1], "served") == 0;
  const int has_section = strcmp(arguments[1], "section") == 0;
  const char* options[] = {"profile=counters", count > 2 ? arguments[2] : NULL, NULL};
  caseprof_section section = 0;
  setlinebuf(stdout);
  if (is_served || has_section) touch_pages();
  if (is_served) REQUIRE(puts("waiting") > 0 && getchar() == '\n');
  if (has_section) REQUIRE(caseprof_begin("events", options, &section) == CASEPROF_OK);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, cause_events, NULL) == 0 && pthread_join(thread, NULL) == 0);
  cause_events(NULL);
  caseprof_end(section, CASEPROF_OUTCOME_PASSED);
  if (has_section) touch_pages();
  if (is_served) REQUIRE(puts("done") > 0 && getchar() == EOF);
}
