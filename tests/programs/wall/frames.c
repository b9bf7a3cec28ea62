// Functions that wait with the frames of earlier calls in their uninitialised locals. Each is called by a
// function named via_*, after `litter` has been through the same stack.
#include <alloca.h>
#include <sys/syscall.h>

#include "spin.h"

#define WAIT_WITH(locals, ms)                        \
  do {                                               \
    __asm__ volatile("" : : "r"(locals) : "memory"); \
    if (ms > 0) poll_nothing(SYS_poll, ms);          \
    __asm__ volatile("" : : "r"(locals) : "memory"); \
  } while (0)

// Like the C library's wrappers, it leaves the frame pointer alone.
void poll_nothing(long number, long ms);
__asm__(
    ".text; .type poll_nothing, @function; poll_nothing: .cfi_startproc;"
    "mov %rdi, %rax; mov %rsi, %rdx; xor %edi, %edi; xor %esi, %esi; syscall; ret;"
    ".cfi_endproc; .size poll_nothing, . - poll_nothing");

enum { wait_ms = 40 };
static volatile int block_size = 2000;

FRAME void fixed(int ms) {
  char locals[2000];
  WAIT_WITH(locals, ms);
}

FRAME void large(int ms) {
  char locals[40000];
  WAIT_WITH(locals, ms);
}

FRAME void aligned(int ms) {
  _Alignas(64) char locals[500];
  WAIT_WITH(locals, ms);
}

FRAME void variable(int ms) {
  char locals[ms > 0 ? block_size : 16];
  WAIT_WITH(locals, ms);
}

FRAME void allocated(int ms) {
  char* locals = alloca(ms > 0 ? block_size : 16);
  WAIT_WITH(locals, ms);
}

// Leaves frames that return through indirect calls, and last a direct call's frame of the waiting function.
static void (*volatile litter_again)(int, void (*)(int));
FRAME void litter(int depth, void (*waiter)(int)) {
  if (depth > 0) {
    litter_again(depth - 1, waiter);
  } else if (waiter == variable) {
    variable(0);
  } else if (waiter == allocated) {
    allocated(0);
  } else {
    waiter(0);
  }
}

// One call instruction for both, so that the litter's callers are as plausible as the true ones.
static void (*volatile steps[2])(int, void (*)(int));
FRAME void via_pointer(void (*waiter)(int)) {
  steps[0] = litter;
  steps[1] = (void (*)(int, void (*)(int)))(void (*)(void))waiter;
  for (volatile int step = 0; step < 2; ++step) steps[step](step == 0 ? 12 : wait_ms, waiter);
}

#define VIA_NAME(waiter) (litter(12, waiter), waiter(wait_ms))
FRAME void via_name(void) {
  VIA_NAME(fixed);
  VIA_NAME(large);
  VIA_NAME(aligned);
  VIA_NAME(variable);
  VIA_NAME(allocated);
}

int main(void) {
  litter_again = litter;
  // Twice, as a recorder on a busy machine can miss a wait, above all while it first reads the libraries.
  for (int round = 0; round < 2; ++round) {
    via_name();
    via_pointer(fixed);
    via_pointer(large);
    via_pointer(aligned);
    via_pointer(variable);
    via_pointer(allocated);
  }
  return 0;
}
