// Succeeds, and loses a block that only a memory checker misses.

#include <stdlib.h>

static void* volatile block;

int main(void) {
  block = malloc(4321);
  block = NULL;
  return 0;
}
