// Built twice. The two have the same layout, but frames of different sizes and different names.

#include "blocks.h"

FRAME static void NAME(void) {
  char frame[FRAME_SIZE];
  used(frame);
  CHURN(4, 25);
}

void enter(void) { NAME(); }

__attribute__((constructor)) static void on_load(void) { CHURN(1, 55); }
__attribute__((destructor)) static void on_unload(void) { CHURN(1, 66); }
