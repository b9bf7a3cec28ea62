// scenes NAME [WORD...]: works, does that habit, and prints "done". These habits restrict the process.
#include "scenes.h"

#include <dlfcn.h>
#include <sys/syscall.h>

#if defined WITH_SPANS || defined IN_SECTION
#include <caseprof/caseprof.h>
#endif

char** words;

FRAME void step(void) {
#ifdef WITH_SPANS
  CASEPROF_MARK("step");
#endif
  void* volatile block = malloc(100);
  free(block);
  for (uint64_t turn = 0, value = 1; turn < 200000; ++turn) __asm__ volatile("imul %0, %0" : "+r"(value));
}

FRAME void busy(void) {
  for (int turn = 0; turn < 150; ++turn) step();
}

// Long enough to be sampled on a crowded machine.
FRAME void afterwards(void) { WORK_MS(200); }

int main(int argc, char** argv) {
  REQUIRE(argc >= 2);
  words = argv + 2;
  void (*habit)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, argv[1]);
  REQUIRE(habit != NULL);
#ifdef IN_SECTION
  caseprof_section section = 0;
  REQUIRE(caseprof_begin("scene", NULL, &section) == CASEPROF_OK);
#endif
  busy();
  habit();
  if (getenv("WORK_AFTERWARDS") != NULL) afterwards();
  REQUIRE(write(1, "done\n", 5) == 5);
#ifdef IN_SECTION
  caseprof_end(section, CASEPROF_OUTCOME_PASSED);
  if (caseprof_read("scene", "cpu", "step", CASEPROF_SELF, &(int64_t){0}) == CASEPROF_OK)
    REQUIRE(write(1, "read\n", 5) == 5);
#endif
}

HABIT(loads_static_plugin) {
  void* plugin = dlopen(words[0], RTLD_NOW);
  REQUIRE(plugin != NULL && ((_Bool(*)(void))dlsym(plugin, "survives_failed_new"))());
  busy();
}
