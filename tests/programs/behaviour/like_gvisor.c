// like_gvisor COMMAND...: runs it where perf events and MADV_WIPEONFORK are refused as gVisor refuses them.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "require.h"

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define SKIP_UNLESS(value, steps) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, steps)
#define ANSWER(action) BPF_STMT(BPF_RET | BPF_K, action)

int main(int argc, char** argv) {
  REQUIRE(argc > 1);
  struct sock_filter steps[] = {
      LOAD(nr),
      SKIP_UNLESS(SYS_perf_event_open, 1),
      ANSWER(SECCOMP_RET_ERRNO | ENODEV),
      SKIP_UNLESS(SYS_madvise, 3),
      LOAD(args[2]),
      SKIP_UNLESS(MADV_WIPEONFORK, 1),
      ANSWER(SECCOMP_RET_ERRNO | EINVAL),
      ANSWER(SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  REQUIRE(execvp(argv[1], argv + 1) == 0);
}
