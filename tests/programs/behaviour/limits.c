// Programs with little memory or stack, or that go past libc to the kernel.
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "scenes.h"

enum { mib = 1 << 20 };

static void* map(size_t size) {
  return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

HABIT(locks_memory) {
  unsigned char is_resident = 0;
  void* untouched = map(4096);
  REQUIRE(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){8 * mib, 8 * mib}) == 0);
  REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
  REQUIRE(mincore(untouched, 4096, &is_resident) == 0 && (is_resident & 1));
  REQUIRE(map(4 * mib) != MAP_FAILED && map(4 * mib) == MAP_FAILED);
  busy();
}

HABIT(locks_too_much) {
  REQUIRE(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){mib, mib}) == 0);
  REQUIRE(mlockall(MCL_CURRENT) != 0 && errno == ENOMEM);
  busy();
}

HABIT(maps_most_of_16_mib) { REQUIRE(map(11 * mib) != MAP_FAILED); }

HABIT(limits_address_space) {
  REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){16 * mib, 16 * mib}) == 0);
  maps_most_of_16_mib();
  busy();
}

HABIT(resets_signals_raw) {
  const uint64_t default_action[4] = {0};
  for (int number = 1; number < NSIG; ++number) {
    uint64_t before[4] = {0};
    syscall(SYS_rt_sigaction, number, default_action, before, sizeof(uint64_t));
    REQUIRE(before[0] == (uint64_t)SIG_DFL || before[0] == (uint64_t)SIG_IGN);
  }
  busy();
}

HABIT(blocks_signals_raw) {
  const uint64_t all = ~(uint64_t)0;
  REQUIRE(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all) == 0);
  busy();
  REQUIRE(syscall(SYS_rt_sigtimedwait, &all, NULL, &(struct timespec){0}, sizeof all) < 0 && errno == EAGAIN);
}

FRAME void spin_without_calls(void) {
  for (uint64_t turn = 0, value = 1; turn < 40000000; ++turn) __asm__ volatile("imul %0, %0" : "+r"(value));
}

// Leaves under a KiB of the 16 that it asked for.
static void* fill_stack(void* unused) {
  pthread_attr_t own;
  char* bottom = NULL;
  size_t size = 0;
  REQUIRE(pthread_getattr_np(pthread_self(), &own) == 0);
  pthread_attr_getstack(&own, (void**)&bottom, &size);
  volatile char filler[(char*)&own - (bottom + size - (16 << 10)) - 512];
  filler[0] = 0;
  spin_without_calls();
  (void)filler[0];
  return unused;
}

HABIT(fills_small_thread_stack) {
  pthread_attr_t attributes;
  pthread_t thread;
  REQUIRE(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 16 << 10) == 0);
  REQUIRE(pthread_create(&thread, &attributes, fill_stack, NULL) == 0 && pthread_join(thread, NULL) == 0);
  busy();
}

static volatile int fiber_sum;

static void add_on_fiber(int a, int b, int c, int d, int e) {
  spin_without_calls();
  fiber_sum = a + b + c + d + e;
}

HABIT(has_tiny_fiber) {
  static char memory[16 << 10], zeros[15 << 10];
  static ucontext_t fiber, back;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = memory + sizeof zeros, .ss_size = sizeof memory - sizeof zeros};
  fiber.uc_link = &back;
  makecontext(&fiber, (void (*)(void))add_on_fiber, 5, 1, 2, 3, 4, 5);
  REQUIRE(swapcontext(&back, &fiber) == 0 && fiber_sum == 15 && memcmp(memory, zeros, sizeof zeros) == 0);
}

// Starts the program words[0] in each way that there is.
HABIT(starts_in_every_way) {
  char* const path = words[0];
  char* const name = strrchr(path, '/') + 1;
  REQUIRE(setenv("PATH", strndup(path, name - path), 1) == 0);
  for (int way = 0; way < 10; ++way) {
    pid_t child = way < 8 ? fork() : -1;
    if (child == 0) {
      if (way == 0) execv(path, words);
      if (way == 1) execvp(name, words);
      if (way == 2) execve(path, words, environ);
      if (way == 3) execvpe(name, words, environ);
      if (way == 4) execl(path, name, NULL);
      if (way == 5) execlp(name, name, NULL);
      if (way == 6) execle(path, name, NULL, environ);
      if (way == 7) syscall(SYS_execve, path, words, environ);
      _exit(1);
    }
    if (way == 8) REQUIRE(posix_spawn(&child, path, NULL, NULL, words, environ) == 0);
    if (way == 9) REQUIRE(posix_spawnp(&child, name, NULL, NULL, words, environ) == 0);
    await_success(child);
  }
  REQUIRE(system(name) == 0);
}

HABIT(changes_user) {
  REQUIRE(setuid(65534) == 0);
  starts_in_every_way();
}
