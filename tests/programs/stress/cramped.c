// cramped [tight]: makes calls, spans and allocations, and prints the KiB of its address space. If tight, it
// first limits that to 4 MiB more than it has.
#include <caseprof/caseprof.h>
#include <sys/resource.h>

#include "require.h"
#include "spin.h"

#define UNCOUNTED __attribute__((no_instrument_function))

UNCOUNTED static long address_space_kib(void) {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  REQUIRE(file != NULL && fscanf(file, "%ld", &pages) == 1);
  fclose(file);
  return 4 * pages;
}

FRAME void step(void) {
  const caseprof_span span = CASEPROF_SPAN_BEGIN("step");
  void* volatile block = malloc(10);
  free(block);
  caseprof_span_end(span);
}

UNCOUNTED int main(int argc, char** argv) {
  (void)argv;
  const rlim_t room = (rlim_t)(address_space_kib() + 4096) * 1024;
  if (argc > 1) REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){room, room}) == 0);
  for (int turn = 0; turn < 100; ++turn) step();
  printf("%ld\n", address_space_kib());
}
