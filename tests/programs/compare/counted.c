// Calls `parse` as often as its argument says.
#include <stdlib.h>

#include "spin.h"

FRAME void parse(void) { __asm__ volatile(""); }

FRAME void load(int count) {
  for (int turn = 0; turn < count; ++turn) parse();
}

FRAME void depth(int left) {
  if (left > 0) depth(left - 1);
}

int main(int count, char** arguments) {
  load(atoi(arguments[count - 1]));
  depth(3);
}
