// Habits whose times are known.
#include <sys/random.h>
#include <unistd.h>

#include "habits.h"

FRAME void sixty(void) { WORK_MS(240); }
FRAME void thirty(void) { WORK_MS(120); }
FRAME void ten(void) { WORK_MS(40); }

HABIT(split) {
  sixty();
  thirty();
  ten();
}

FRAME void working(void) { WORK_MS(300); }
FRAME void sleeping(void) { REQUIRE(usleep(600000) == 0); }

HABIT(work_and_sleep) {
  working();
  sleeping();
}

HABIT(in_kernel) {
  static char buffer[1 << 16];
  REPEAT_FOR_CPU_MS(150) REQUIRE(getrandom(buffer, sizeof buffer, 0) == sizeof buffer);
}
