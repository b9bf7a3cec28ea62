// Two functions of equal code, which the linker merges.

#include "spin.h"

FRAME void never_called() { SPIN_MS(60); }
FRAME void really_hot() { SPIN_MS(60); }

extern "C" FRAME void directly() { really_hot(); }
extern "C" FRAME void through_pointer(void (*function)()) { function(); }

int main(int count, char**) {
  if (count > 5) never_called();
  directly();
  void (*volatile function)() = really_hot;
  through_pointer(function);
}
