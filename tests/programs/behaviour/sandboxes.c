// Programs that install seccomp filters, which kill for any call that they do not expect.
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "scenes.h"

#define LOAD_NUMBER BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))
#define ON(call, action) BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), BPF_STMT(BPF_RET, action)
#define ALLOW(call) ON(call, SECCOMP_RET_ALLOW)
#define FILTER(steps) (&(struct sock_fprog){sizeof(steps) / sizeof *(steps), (steps)})

static struct sock_filter bare_needs[] = {LOAD_NUMBER, ALLOW(write), ALLOW(exit_group),
                                          BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};

static void install(const struct sock_fprog* filter) {
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) == 0);
}

// Deeper in the stack than the program has been before.
FRAME void deeper(void) {
  volatile char room[32 << 10];
  room[0] = 0;
  busy();
  (void)room[0];
}

HABIT(allow_list) {
  install(FILTER(bare_needs));
  deeper();
}

HABIT(allow_list_with_futex) {
  struct sock_filter steps[] = {
      LOAD_NUMBER,          ALLOW(write),          ALLOW(exit_group),
      ALLOW(futex),         ALLOW(gettid),         ALLOW(getpid),
      ALLOW(clock_gettime), ALLOW(rt_sigprocmask), BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};
  install(FILTER(steps));
  deeper();
}

HABIT(harmless_filter) {
  struct sock_filter steps[] = {LOAD_NUMBER, ON(reboot, SECCOMP_RET_KILL_PROCESS),
                                BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  // As libraries ask what the kernel supports.
  REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) < 0);
  REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) < 0);
  install(FILTER(steps));
  deeper();
}

HABIT(strict_mode) {
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
  deeper();
  REQUIRE(write(1, "done\n", 5) == 5);
  syscall(SYS_exit, 0);
}

HABIT(no_cycle_counter) {
  REQUIRE(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
  deeper();
}

static atomic_int rounds;

static void* stay_busy(void* unused) {
  for (;; ++rounds) busy();
  return unused;
}

HABIT(allow_list_for_all_threads) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, stay_busy, NULL) == 0);
  while (rounds == 0) usleep(1000);
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, FILTER(bare_needs)) == 0);
  for (const int before = rounds; rounds < before + 2;) deeper();
}

HABIT(libseccomp) {
  void* library = dlopen("libseccomp.so.2", RTLD_NOW);
  REQUIRE(library != NULL);
  void* filter = ((void* (*)(unsigned))dlsym(library, "seccomp_init"))(SECCOMP_RET_KILL_PROCESS);
  int (*add)(void*, unsigned, int, unsigned, ...) = dlsym(library, "seccomp_rule_add");
  int (*load)(void*) = dlsym(library, "seccomp_load");
  REQUIRE(add(filter, SECCOMP_RET_ALLOW, SYS_write, 0) == 0 &&
          add(filter, SECCOMP_RET_ALLOW, SYS_brk, 0) == 0);
  REQUIRE(add(filter, SECCOMP_RET_ALLOW, SYS_exit_group, 0) == 0 && load(filter) == 0);
  deeper();
}

static void forbid_sockets_and_timers(void) {
  struct sock_filter steps[] = {LOAD_NUMBER, ON(socket, SECCOMP_RET_KILL_PROCESS),
                                ON(timer_create, SECCOMP_RET_TRAP), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  install(FILTER(steps));
}

HABIT(filter_over_fork) {
  forbid_sockets_and_timers();
  const pid_t child = fork();
  busy();
  if (child == 0) _exit(0);
  await_success(child);
}

HABIT(filter_over_exec) {
  forbid_sockets_and_timers();
  REQUIRE(execl("/proc/self/exe", "scenes", "busy", NULL) == 0);
}

HABIT(filter_in_vfork_child) {
  const pid_t child = vfork();
  if (child == 0) {
    forbid_sockets_and_timers();
    execl("/bin/true", "true", NULL);
    _exit(1);
  }
  await_success(child);
  deeper();
}
