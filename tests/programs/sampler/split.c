// split MS: spends that much CPU time, 60, 30 and 10 percent in three functions.
#include "require.h"
#include "spin.h"

FRAME void sixty(int ms) { SPIN_MS(0.6 * ms); }
FRAME void thirty(int ms) { SPIN_MS(0.3 * ms); }
FRAME void ten(int ms) { SPIN_MS(0.1 * ms); }

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  const int ms = atoi(argv[1]);
  sixty(ms);
  thirty(ms);
  ten(ms);
}
