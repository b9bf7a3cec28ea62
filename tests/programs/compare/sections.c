// Two sections, of which the second build's "allocate" takes more memory, and one that only that build has.
#include <caseprof/caseprof.h>
#include <stddef.h>

#include "work.h"

static void run_section(const char* name, void (*body)(void)) {
  const char* const options[] = {"profile=cpu,heap", "heap-exact=true", NULL};
  caseprof_section section = 0;
  caseprof_begin(name, options, &section);
  body();
  caseprof_end(section, CASEPROF_OUTCOME_PASSED);
}

int main(void) {
  run_section("allocate", allocate_blocks);
  run_section("steady", steady);
  if (is_new) run_section("added", steady);
}
