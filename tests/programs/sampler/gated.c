// gated MS...: for each argument N, counting from 1, creates the file `ready-N`, waits for `go-N`, and works.
#include <unistd.h>

#include "cpu_report.h"
#include "require.h"
#include "spin.h"

static void pass_gate(int gate) {
  char name[32];
  snprintf(name, sizeof name, "ready-%d", gate);
  FILE* ready = fopen(name, "w");
  REQUIRE(ready);
  fclose(ready);
  snprintf(name, sizeof name, "go-%d", gate);
  for (int patience = 6000; access(name, F_OK) != 0; --patience) {
    REQUIRE(patience > 0);
    usleep(10000);
  }
}

FRAME void work(int ms) { SPIN_MS(ms); }

int main(int argc, char** argv) {
  for (int gate = 1; gate < argc; ++gate) {
    pass_gate(gate);
    work(atoi(argv[gate]));
  }
  print_cpu_ns();
  fflush(stdout);
  REQUIRE(fopen("done", "w"));
}
