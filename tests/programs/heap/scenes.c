// Plays the scene that its first argument names.

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "blocks.h"

static char** arguments;
static volatile size_t too_much = SIZE_MAX / 4;

FRAME void by_malloc(void) { CHURN(10, 100); }
FRAME void by_calloc(void) { free(used(calloc(3, 50))); }
FRAME void by_realloc(void) { used(realloc(used(realloc(used(NULL), 10)), 100000)); }
FRAME void by_reallocarray(void) { free(used(reallocarray(used(reallocarray(NULL, 2, 10)), 4, 10))); }
FRAME void by_aligned_alloc(void) { free(used(aligned_alloc(64, 128))); }
FRAME void by_memalign(void) { free(used(memalign(64, 70))); }
FRAME void by_valloc(void) { free(used(valloc(71))); }
FRAME void by_pvalloc(void) { used(pvalloc(72)); }
FRAME void by_posix_memalign(void) {
  void* block = NULL;
  REQUIRE(posix_memalign(&block, 64, 73) == 0);
  REQUIRE(posix_memalign(&block, 3, 74) == EINVAL);
  free(block);
}
FRAME void failing(void) {
  void* kept = used(malloc(11));
  void* freed = used(malloc(13));
  REQUIRE(used(malloc(too_much)) == NULL && errno == ENOMEM);
  REQUIRE(used(realloc(used(kept), too_much)) == NULL);
  REQUIRE(used(reallocarray(used(freed), too_much, 8)) == NULL);
  free(freed);
}

static void family(void) {
  void (*const parts[])(void) = {by_malloc,   by_calloc, by_realloc, by_reallocarray,   by_aligned_alloc,
                                 by_memalign, by_valloc, by_pvalloc, by_posix_memalign, failing};
  for (size_t part = 0; part < sizeof parts / sizeof *parts; ++part) parts[part]();
}

FRAME void* steady(void) { return used(malloc(100000)); }
FRAME void early_spike(void) { CHURN(50, 200000); }
FRAME void highest_spike(void) { CHURN(2, 300000); }
FRAME void late_leak(void) { LEAK(10, 1000); }

static void peak(void) {
  void* block = steady();
  early_spike();
  highest_spike();
  free(block);
  late_leak();
}

FRAME void small(void) { CHURN(100, 24); }
FRAME void medium(void) { CHURN(3, 1000); }
FRAME void kept(void) { LEAK(1, 4000); }
FRAME void rare_and_large(void) { CHURN(1, 1 << 20); }

// A strict rhythm, which sampling at a fixed interval would get wrong.
static void large(void) {
  for (int round = 0; round < 50000; ++round) {
    small();
    medium();
    kept();
    if (round % 1000 == 0) rare_and_large();
  }
}

enum { thread_count = 4, blocks_per_thread = 20000 };
static void* handed_over[thread_count][blocks_per_thread];

FRAME void* produce(void* blocks) {
  for (int index = 0; index < blocks_per_thread; ++index) ((void**)blocks)[index] = malloc(32);
  return NULL;
}

FRAME void* regrow(void* unused) {
  void* block = NULL;
  for (int index = 0; index < blocks_per_thread; ++index) block = realloc(block, index % 2 ? 2000 : 40);
  used(block);
  return unused;
}

static void threads(void) {
  pthread_t started[thread_count][2];
  for (int index = 0; index < thread_count; ++index) {
    REQUIRE(pthread_create(&started[index][0], NULL, produce, handed_over[index]) == 0);
    REQUIRE(pthread_create(&started[index][1], NULL, regrow, NULL) == 0);
  }
  for (int index = 0; index < thread_count; ++index) {
    for (int kind = 0; kind < 2; ++kind) pthread_join(started[index][kind], NULL);
    for (int block = 1; block < blocks_per_thread; ++block) free(handed_over[index][block]);
  }
}

static atomic_int forks_done;

FRAME void* busy(void* unused) {
  while (!forks_done) CHURN(1, 16);
  return unused;
}
FRAME void* before_fork(void) { return used(malloc(777)); }
FRAME void in_child(void) { LEAK(5, 10); }

static void forks(void) {
  void* inherited = before_fork();
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, busy, NULL) == 0);
  for (int index = 0; index < 10; ++index) {
    if (fork() == 0) {
      in_child();
      free(inherited);
      _exit(0);
    }
  }
  forks_done = 1;
  for (int status = 0; wait(&status) > 0;) REQUIRE(status == 0);
  pthread_join(thread, NULL);
}

FRAME void before(void) { CHURN(7, 10); }
FRAME void after(void) { CHURN(9, 10); }

static void executes(void) {
  before();
  REQUIRE(execl(arguments[0], arguments[0], "peak", NULL) == 0);
}

static void closes(void) {
  before();
  closefrom(0);
  after();
  if (fork() == 0) in_child();
  wait(NULL);
}

static void crashes(void) {
  before();
  raise(SIGKILL);
}

FRAME void* last_thread(void* first) {
  pthread_join((pthread_t)first, NULL);
  after();
  return NULL;
}

static void outlives(void) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, last_thread, (void*)pthread_self()) == 0);
  pthread_exit(NULL);
}

FRAME void plugins(void) {
  for (char** name = arguments + 2; *name != NULL; ++name) {
    void* plugin = dlopen(*name, RTLD_NOW);
    REQUIRE(plugin != NULL);
    void (*enter)(void) = dlsym(plugin, "enter");
    enter();
    printf("%p\n", (void*)enter);
    REQUIRE(dlclose(plugin) == 0);
  }
}

FRAME void on_fiber(void) { CHURN(100, 10); }

// The fiber's stack is small, and nothing on either side of it can be read.
static void fibers(void) {
  enum { page = 4096, size = 2 * page };
  char* memory = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(mprotect(memory + page, size, PROT_READ | PROT_WRITE) == 0);
  ucontext_t home;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = memory + page, .ss_size = size};
  fiber.uc_link = &home;
  makecontext(&fiber, on_fiber, 0);
  swapcontext(&home, &fiber);
  after();
}

// NOLINTNEXTLINE(bugprone-signal-handler): the signal is raised, so it interrupts no allocation
FRAME void handler(int signal) { CHURN(3, signal); }
FRAME void signals(void) {
  signal(SIGUSR1, handler);
  raise(SIGUSR1);
}

FRAME void descend(int depth, void (*bottom)(void)) {
  used(alloca(depth % 2 + 1));
  depth > 1 ? descend(depth - 1, bottom) : bottom();
}

static void deep(void) {
  descend(5000, before);
  descend(20000, after);
}

static void state(void) {
  REQUIRE(dlerror() == NULL);
  REQUIRE(dlopen("/no/such/library", RTLD_NOW) == NULL);
  feclearexcept(FE_ALL_EXCEPT);
  errno = EDOM;
  CHURN(5000, 100);
  by_realloc();
  by_calloc();
  REQUIRE(*(volatile int*)&errno == EDOM);
  REQUIRE(fetestexcept(FE_ALL_EXCEPT) == 0);
  REQUIRE(dlerror() != NULL);
}

// Fills the memory that is shared with caseprof with the byte that the second argument gives.
static void scribbles(void) {
  before();
  FILE* maps = fopen("/proc/self/maps", "r");
  for (char line[512]; fgets(line, sizeof line, maps) != NULL;) {
    char* start = NULL;
    char* end = NULL;
    if (strstr(line, "rw-s") && strstr(line, "caseprof") && sscanf(line, "%p-%p", &start, &end) == 2)
      memset(start, atoi(arguments[2]), end - start);
  }
  CHURN(200000, 10);
}

static void nothing(void) {}
static void lingers(void) { usleep(500000); }

int main(int count, char** words) {
#define SCENE(name) \
  { #name, name }
  const struct {
    const char* name;
    void (*play)(void);
  } scenes[] = {SCENE(family),   SCENE(peak),    SCENE(large),   SCENE(threads),  SCENE(forks),
                SCENE(executes), SCENE(closes),  SCENE(crashes), SCENE(outlives), SCENE(plugins),
                SCENE(fibers),   SCENE(signals), SCENE(deep),    SCENE(state),    SCENE(scribbles),
                SCENE(nothing),  SCENE(lingers)};
  arguments = words;
  for (size_t index = 0; count > 1 && index < sizeof scenes / sizeof *scenes; ++index) {
    if (strcmp(scenes[index].name, words[1]) != 0) continue;
    scenes[index].play();
    return 0;
  }
  return 2;
}
