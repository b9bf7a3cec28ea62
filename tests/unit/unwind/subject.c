// Optimised code with frames of every shape, for the unwinder's tests.
#include <alloca.h>
#include <stdlib.h>
#include <time.h>

#define OWN_FRAME __attribute__((noinline))
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

// Calls `at_bottom` beneath `depth` frames of itself.
OWN_FRAME void recurse(int depth, void (*at_bottom)(void)) {
  if (depth > 1) {
    recurse(depth - 1, at_bottom);
  } else {
    at_bottom();
  }
}

static OWN_FRAME void frameless(const void* pointer) { KEEP(pointer); }

static OWN_FRAME void saves_registers(const void* pointer) {
  __asm__ volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d" : : : "rbx", "r12", "r13", "r14", "r15");
  frameless(pointer);
}

static OWN_FRAME void variable_size(size_t size) { saves_registers(alloca(size)); }

// Over-aligned and of variable size: GCC reaches the caller through a pointer saved in the frame.
static OWN_FRAME void realigned(size_t size) {
  _Alignas(64) char block[64];
  KEEP(block);
  saves_registers(alloca(size));
}

static int compare(const void* left, const void* right) { return *(const int*)left - *(const int*)right; }

static volatile size_t unknown_size = 40;

void own_frames(void) {
  variable_size(unknown_size);
  frameless(NULL);  // NOLINT(modernize-use-nullptr): C17 has none
}

void realigned_frames(void) {
  KEEP(alloca(unknown_size));  // so that this frame needs the frame pointer that `realigned` restores
  realigned(unknown_size);
}

// Each is bound lazily, so the first call passes through the PLT's header and the dynamic loader.
void library_calls(void) {
  int numbers[] = {3, 1, 2};
  qsort(numbers, 3, sizeof(int), compare);
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);  // a finer clock retries when a tick falls within the call
}
