// Spends 150 ms in the kernel and 150 ms in its own code.
#include <sys/syscall.h>
#include <unistd.h>

#include "cpu_report.h"
#include "require.h"
#include "spin.h"

FRAME void in_kernel(void) {
  static char buffer[1 << 16];
  const int64_t end = thread_cpu_us() + 150000;
  // From glibc 2.41 on, getrandom stays in user space.
  while (thread_cpu_us() < end) REQUIRE(syscall(SYS_getrandom, buffer, sizeof buffer, 0) > 0);
}

FRAME void in_user_code(void) { SPIN_MS(150); }

int main(void) {
  in_kernel();
  in_user_code();
  print_cpu_ns();
}
