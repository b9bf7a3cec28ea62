// Works for a millisecond, and allocates 12,345 bytes in a function that is inlined twice over.
#include <stdlib.h>

#include "spin.h"

INLINE void innermost(void) {
  void* volatile block = malloc(12345);
  SPIN_MS(1);
  free(block);
}

INLINE void inner(void) { innermost(); }

FRAME static void outer(void) { inner(); }

int main(void) { outer(); }
