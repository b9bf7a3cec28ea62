// Waits in known ways. The argument names the scene.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "timed.h"

enum { wait_ms = 80, pool_size = 200 };

static int ends[2];

FRAME void work(void) { SPIN_MS(150); }
FRAME void rest(void) { SLEEP_MS(300); }

FRAME void* write_late(void* unused) {
  SLEEP_MS(wait_ms);
  REQUIRE(write(ends[1], "x", 1) == 1);
  SLEEP_MS(wait_ms);
  return unused;
}

static pthread_t writer;
FRAME void reads(void) { REQUIRE(read(ends[0], &(char){0}, 1) == 1); }
FRAME void joins(void) { REQUIRE(pthread_join(writer, NULL) == 0); }
FRAME void polls(void) { REQUIRE(poll(NULL, 0, wait_ms) == 0); }
FRAME void stops(void) { raise(SIGSTOP); }
FRAME void reaps(void) { REQUIRE(wait(NULL) > 0); }

FRAME void awaits_signal(void) {
  sigset_t none;
  sigemptyset(&none);
  REQUIRE(sigtimedwait(&none, NULL, &(struct timespec){0, wait_ms * 1000000L}) < 0 && errno == EAGAIN);
}

FRAME void kinds(void) {
  REQUIRE(pthread_create(&writer, NULL, write_late, NULL) == 0);
  reads();
  joins();
  polls();
  awaits_signal();
  const pid_t child = fork();
  if (child == 0) {
    stops();
    SLEEP_MS(wait_ms);
    _exit(0);
  }
  REQUIRE(waitpid(child, NULL, WUNTRACED) == child);
  SLEEP_MS(wait_ms);
  kill(child, SIGCONT);
  reaps();
}

FRAME void* idle(void* unused) {
  pause();
  return unused;
}

FRAME void pool(void) {
  for (int started = 0; started < pool_size; ++started) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, idle, NULL) == 0);
    pthread_setname_np(thread, "pool");
  }
  TIMED(rest);
}

FRAME void* rival(void* unused) {
  work();
  return unused;
}

FRAME void crowded(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, rival, NULL) == 0);
  TIMED(work);
  pthread_join(thread, NULL);
}

FRAME void orphaned(void) {
  if (fork() == 0) {
    if (fork() == 0) rest();
    _exit(0);
  }
  close(ends[1]);
  REQUIRE(read(ends[0], &(char){0}, 1) == 0);
}

FRAME void deep(int kib) {
  volatile char filler[1024];
  filler[0] = 0;
  kib > 0 ? deep(kib - 1) : rest();
  (void)filler[0];
}

// Executes the command with process_vm_readv denied, as some containers do.
static void deny_reading(char** command) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_readv, 0, 1),
      BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) == 0);
  REQUIRE(execv(command[0], command) == 0);
}

int main(int count, char** arguments) {
  REQUIRE(count >= 2 && pipe(ends) == 0);
  const char* scene = arguments[1];
  if (strcmp(scene, "deny") == 0) deny_reading(arguments + 2);
  if (strcmp(scene, "kinds") == 0) kinds();
  if (strcmp(scene, "pool") == 0) pool();
  if (strcmp(scene, "crowded") == 0) crowded();
  if (strcmp(scene, "orphan") == 0) orphaned();
  if (strcmp(scene, "deep") == 0) deep(300);
  if (strcmp(scene, "private") == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    TIMED(rest);
  }
  if (strcmp(scene, "thirds") == 0) {
    TIMED(work);
    TIMED(rest);
  }
  return 0;
}
