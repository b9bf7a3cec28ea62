#include "work.h"

#include <stdlib.h>
#include <unistd.h>

#include "spin.h"

const int is_new = IS_NEW;

FRAME void steady(void) { SPIN_MS(8); }

#if IS_NEW
FRAME void introduced(void) { SPIN_MS(16); }
INLINE void small(void) { SPIN_MS(8); }
FRAME void planted(void) { SPIN_MS(16); }
#else
FRAME void planted(void) { SPIN_MS(8); }
FRAME void dropped(void) { SPIN_MS(8); }
FRAME void small(void) { SPIN_MS(8); }
#endif

FRAME void slower_work(void) {
  steady();
  planted();
}

FRAME void rearranged_work(void) {
#if IS_NEW
  introduced();
#else
  dropped();
#endif
  small();
}

FRAME void allocate_blocks(void) {
  enum { count = IS_NEW ? 200 : 100 };
  void* volatile blocks[count];
  for (int index = 0; index < count; ++index) blocks[index] = malloc(1000);
  for (int index = IS_NEW; index < count; ++index) free(blocks[index]);
}

FRAME void wait_a_while(void) { usleep(IS_NEW ? 40000 : 10000); }
