// Works in a function whose name is chosen at build time; either a plugin or a program (`twin MS`).
#include <unistd.h>

#include "require.h"
#include "spin.h"

static FRAME void WORK(int ms) { SPIN_MS(ms); }

FRAME void plugin_run(int ms) { WORK(ms); }

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  printf("%d\n", getpid());
  plugin_run(atoi(argv[1]));
}
