// shapes NAME...: works 40 ms under each named shape of stack.
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "spin.h"

FRAME void leaf(void) { SPIN_MS(40); }
FRAME void middle(void) { leaf(); }
FRAME void chain(void) { middle(); }

FRAME void handler(int number) {
  if (number == SIGUSR1) leaf();
}

FRAME void signalled(void) {
  signal(SIGUSR1, handler);
  raise(SIGUSR1);
}

FRAME void recurse(int depth) {
  if (depth > 1) {
    recurse(depth - 1);
  } else {
    leaf();
  }
}

FRAME void recursion(void) { recurse(500); }

FRAME void vdso(void) {
  struct timespec now;
  for (const int64_t end = thread_cpu_us() + 40000; thread_cpu_us() < end;) {
    for (int i = 0; i < 2000; ++i) clock_gettime(CLOCK_MONOTONIC, &now);
  }
}

// An over-aligned local beside one of variable size makes GCC describe the frame with a DWARF expression.
FRAME void realign(int size) {
  _Alignas(64) char aligned[64];
  char variable[size];
  __asm__ volatile("" : : "r"(aligned), "r"(variable) : "memory");
  leaf();
}

FRAME void realigned(void) { realign(100 + rand() % 100); }

// Larger than the most that the kernel copies of a stack.
FRAME void oversized(void) {
  char local[1 << 17];
  memset(local, 0, sizeof local);
  __asm__ volatile("" : : "r"(local) : "memory");
  leaf();
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } shapes[] = {{"chain", chain}, {"signalled", signalled}, {"recursion", recursion},
                {"vdso", vdso},   {"realigned", realigned}, {"oversized", oversized}};
  for (int argument = 1; argument < argc; ++argument) {
    for (size_t shape = 0; shape < sizeof shapes / sizeof *shapes; ++shape) {
      if (strcmp(argv[argument], shapes[shape].name) == 0) shapes[shape].run();
    }
  }
}
