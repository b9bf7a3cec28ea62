// Waits for the end of its input, then spins in anonymous memory.
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "require.h"

int main(void) {
  // again: dec %rdi; jnz again; ret
  static const unsigned char count_down[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
  void* code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(code != MAP_FAILED);
  memcpy(code, count_down, sizeof count_down);
  printf("%lx\n", (unsigned long)code);
  fflush(stdout);
  getchar();
  ((void (*)(long))code)(200000000);
}
