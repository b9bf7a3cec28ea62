// The C interface. The arguments are the section's options.
#include <caseprof/caseprof.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

FRAME static void inside(void) {
  SPIN_MS(30);
  for (int turn = 0; turn < 5; ++turn) {
    void* volatile block = malloc(100);
    free(block);
  }
}

int main(int argc, char** argv) {
  (void)argc;
  caseprof_section section = 1;
  errno = EDOM;
  const caseprof_status began = caseprof_begin("load", (const char* const*)argv + 1, &section);
  inside();
  const caseprof_status ended = caseprof_end(section, CASEPROF_OUTCOME_PASSED);
  const int errno_kept = errno == EDOM;
  printf("began %d\nended %d\nerrno_kept %d\n", began, ended, errno_kept);

  int64_t bytes = 0;
  if (caseprof_read("load", "alloc_space", "inside", CASEPROF_INCLUSIVE, &bytes) == CASEPROF_OK) {
    printf("bytes %ld\n", (long)bytes);
  } else {
    printf("bytes %s\n", caseprof_last_error());
  }
  return 0;
}
