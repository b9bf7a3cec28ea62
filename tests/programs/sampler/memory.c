// memory MIB: makes that much memory resident, and gives it back before it exits.
#include <sys/mman.h>

#include "require.h"

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  const size_t size = (size_t)atoi(argv[1]) << 20;
  void* block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  REQUIRE(block != MAP_FAILED);
  munmap(block, size);
}
