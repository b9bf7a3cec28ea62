// Uses every part of the shared memory.
#include <caseprof/caseprof.h>
#include <stdlib.h>

#include "spin.h"

FRAME static void descend(int depth) {
  const caseprof_span span = CASEPROF_SPAN_BEGIN("level");
  CASEPROF_MARK("mark");
  void* volatile block = malloc(16 * (size_t)depth);
  if (depth > 0) descend(depth - 1);
  free(block);
  caseprof_span_end(span);
}

void work(int depth) { descend(depth); }

// More spans than a lane holds.
void flood(void) {
  for (int turn = 0; turn < 20000; ++turn) caseprof_span_end(CASEPROF_SPAN_BEGIN("flood"));
}
