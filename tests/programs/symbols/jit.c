// Works 100 ms in generated code that it names in a perf map, and prints that file's path.
// In between, it waits for its input to end.
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "require.h"
#include "spin.h"

static const unsigned char count_down[] = {
    0x55,              // push %rbp
    0x48, 0x89, 0xe5,  // mov %rsp, %rbp
    0x48, 0xff, 0xcf,  // 1: dec %rdi
    0x75, 0xfb,        // jnz 1b
    0x5d,              // pop %rbp
    0xc3,              // ret
};

FRAME void interpret(void (*compiled)(long)) {
  for (const int64_t end = thread_cpu_us() + 100000; thread_cpu_us() < end;) compiled(500000);
}

int main(void) {
  void* code = mmap(NULL, sizeof count_down, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(code != MAP_FAILED);
  memcpy(code, count_down, sizeof count_down);
  REQUIRE(mprotect(code, sizeof count_down, PROT_READ | PROT_EXEC) == 0);

  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "w");
  REQUIRE(map);
  fprintf(map, "%lx %zx JS:*count down\n", (unsigned long)code, sizeof count_down);
  fclose(map);
  puts(path);
  fflush(stdout);
  while (getchar() != EOF) continue;

  interpret((void (*)(long))code);
}
