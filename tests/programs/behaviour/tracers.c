// Programs that trace their children, and expect no stop but those that they cause.
#include <signal.h>
#include <sys/ptrace.h>

#include "scenes.h"

static void await_stop(pid_t child, int signal) {
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child && WIFSTOPPED(status) && WSTOPSIG(status) == signal);
}

HABIT(traces_child) {
  const pid_t child = fork();
  if (child == 0) {
    REQUIRE(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0);
    busy();
    _exit(0);
  }
  await_stop(child, SIGSTOP);
  // Nothing comes before its exit.
  REQUIRE(ptrace(PTRACE_SYSCALL, child, NULL, NULL) == 0);
  await_stop(child, SIGTRAP);
  REQUIRE(ptrace(PTRACE_SYSCALL, child, NULL, NULL) == 0);
  await_success(child);
}

HABIT(traces_new_program) {
  const pid_t child = vfork();
  if (child == 0) {
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    execl("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done", NULL);
    _exit(1);
  }
  await_stop(child, SIGTRAP);
  REQUIRE(ptrace(PTRACE_CONT, child, NULL, NULL) == 0);
  await_success(child);
}

// The child works once `go` is closed.
static pid_t start_waiting_child(int* go) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const pid_t child = fork();
  if (child == 0) {
    close(ends[1]);
    REQUIRE(read(ends[0], &(char){0}, 1) == 0);
    busy();
    _exit(0);
  }
  *go = ends[1];
  return child;
}

HABIT(attaches_to_child) {
  int go = -1;
  const pid_t child = start_waiting_child(&go);
  REQUIRE(ptrace(PTRACE_ATTACH, child, NULL, NULL) == 0);
  await_stop(child, SIGSTOP);
  REQUIRE(ptrace(PTRACE_CONT, child, NULL, NULL) == 0 && close(go) == 0);
  await_success(child);
}

HABIT(seizes_child) {
  int go = -1;
  const pid_t child = start_waiting_child(&go);
  REQUIRE(ptrace(PTRACE_SEIZE, child, NULL, NULL) == 0 && close(go) == 0);
  siginfo_t end;
  REQUIRE(waitid(P_PID, child, &end, WEXITED | WSTOPPED) == 0 && end.si_code == CLD_EXITED &&
          end.si_status == 0);
}
