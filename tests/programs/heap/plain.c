#include "blocks.h"

// Prints the size of the block that the allocator really gives for one byte.
size_t malloc_usable_size(void* block);

int main(void) {
  void* (*volatile allocate)(size_t) = malloc;
  void* block = allocate(1);
  printf("%zu\n", malloc_usable_size(block));
  free(block);
}
