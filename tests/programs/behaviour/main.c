// habits NAME: does that habit, then 40 ms of work to show that sampling has survived it.
#include <dlfcn.h>

#include "habits.h"

#ifdef IN_SECTION
#include <caseprof/caseprof.h>
#endif

FRAME void afterwards(void) { WORK_MS(40); }

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  void (*habit)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, argv[1]);
  REQUIRE(habit != NULL);
#ifdef IN_SECTION
  caseprof_section section = 0;
  REQUIRE(caseprof_begin("habit", NULL, &section) == CASEPROF_OK);
#endif
  habit();
  afterwards();
#ifdef IN_SECTION
  REQUIRE(caseprof_end(section, CASEPROF_OUTCOME_PASSED) == CASEPROF_OK);
#endif
}
