// Spends 60 ms inside a PLT stub. A stub is one jump, which few samples would hit, so this points the jump
// at itself until a timer puts it right.
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "require.h"
#include "spin.h"

static void* volatile* slot;
static void* destination;

static void release(int number) {
  if (number == SIGVTALRM) *slot = destination;
}

FRAME void through_stub(void) { getppid(); }

int main(void) {
  char* stub;
  __asm__("lea getppid@PLT(%%rip), %0" : "=r"(stub));
  char* jump = memmem(stub, 16, "\xff\x25", 2);  // jmp *offset(%rip)
  REQUIRE(jump);
  int32_t offset;
  memcpy(&offset, jump + 2, sizeof offset);
  slot = (void**)(jump + 6 + offset);
  destination = *slot;
  *slot = stub;

  signal(SIGVTALRM, release);
  REQUIRE(setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 60000}, NULL) == 0);
  through_stub();
}
