// Clang calls no exit hook for the functions that an exception leaves.

#include "spin.h"

extern "C" {

FRAME void thrower(int depth) {
  if (depth == 0) throw 1;
  if (depth > 0) thrower(depth - 1);
}

FRAME void cleanup() {
  char buffer[300];
  asm volatile("" : : "r"(buffer) : "memory");
}

FRAME void rethrower() {
  try {
    thrower(2);
  } catch (int) {
    cleanup();
    throw;
  }
}

[[gnu::always_inline]] inline void recover() { cleanup(); }

FRAME void catcher() {
  for (int turn = 0; turn < 20; ++turn) {
    try {
      rethrower();
    } catch (int) {
      if (turn % 2 == 0) recover();
    }
  }
}

FRAME void after() { asm volatile(""); }
}

int main() {
  catcher();
  after();
}
