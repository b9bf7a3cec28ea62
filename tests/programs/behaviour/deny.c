// deny [--kill] CALL COMMAND...: runs the command under a seccomp filter that refuses one system call with
// EPERM, as a container does, or kills its caller, as systemd does.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "require.h"

static unsigned number_of(const char* call) {
  if (strcmp(call, "process_vm_readv") == 0) return SYS_process_vm_readv;
  if (strcmp(call, "timer_create") == 0) return SYS_timer_create;
  REQUIRE(strcmp(call, "perf_event_open") == 0);
  return SYS_perf_event_open;
}

int main(int argc, char** argv) {
  const int kills = argc > 1 && strcmp(argv[1], "--kill") == 0;
  REQUIRE(argc > 2 + kills);
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number_of(argv[1 + kills]), 0, 1),
      BPF_STMT(BPF_RET | BPF_K, kills ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  REQUIRE(execvp(argv[2 + kills], argv + 2 + kills) == 0);
}
