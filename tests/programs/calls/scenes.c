// Calls whose number and paths are known. The first argument names the scene.

#include <caseprof/caseprof.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define UNCOUNTED __attribute__((no_instrument_function))

#include "require.h"
#include "spin.h"

static char** arguments;

FRAME void leaf(void) { __asm__ volatile(""); }

INLINE void inlined(void) { leaf(); }

FRAME void leaves(int count) {
  while (count-- > 0) leaf();
}

FRAME int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

FRAME void descend(int depth) {
  if (depth > 1) descend(depth - 1);
}

static void recursion(void) {
  errno = EDOM;
  for (int turn = 0; turn < 3; ++turn) fibonacci(15);
  for (int turn = 0; turn < 5; ++turn) inlined();
  REQUIRE(errno == EDOM);
}

static void deep(void) {
  descend(20000);
  leaf();
}

FRAME void left(int depth);
FRAME void right(int depth) {
  if (depth > 0) left(depth - 1), right(depth - 1);
}
FRAME void left(int depth) {
  if (depth > 0) left(depth - 1), right(depth - 1);
}

FRAME void* worker(void* count) {
  leaves((int)(long)count);
  return NULL;
}

static void threads(void) {
  pthread_t started[4];
  for (long index = 0; index < 4; ++index)
    pthread_create(&started[index], NULL, worker, (void*)(100000 * (index + 1)));
  for (int index = 0; index < 4; ++index) pthread_join(started[index], NULL);
}

static void short_threads(void) {
  for (int turn = 0; turn < 4200; ++turn) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, worker, (void*)2) == 0);
    pthread_join(thread, NULL);
  }
}

FRAME void sleeping(void) { usleep(60000); }
FRAME void working(void) { SPIN_MS(30); }

static void clocks(void) {
  sleeping();
  working();
}

static sigjmp_buf landing;

FRAME void jumping(int depth) {
  if (depth == 0) siglongjmp(landing, 1);
  if (depth > 0) jumping(depth - 1);
}

FRAME void large_frame(void) {
  char buffer[5000];
  __asm__ volatile("" : : "r"(buffer) : "memory");
}

FRAME int compare(const void* one, const void* other) { return *(const int*)one - *(const int*)other; }

static void jumps(void) {
  for (volatile int turn = 0; turn < 30; ++turn) {
    int pair[] = {2, 1};
    if (sigsetjmp(landing, 0) == 0) jumping(2);
    if (turn % 3 == 0) large_frame();
    if (turn % 3 == 1) qsort(pair, 2, sizeof *pair, compare);
  }
}

static volatile sig_atomic_t signals_handled;

FRAME void handler(int number) {
  signals_handled += number == SIGALRM;
  inlined();
}

static void signals(void) {
  char own_stack[65536];
  sigaltstack(&(stack_t){.ss_sp = own_stack, .ss_size = sizeof own_stack}, NULL);
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = arguments[0] ? SA_ONSTACK : 0},
            NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  long turns = 0;
  for (; signals_handled < 200; ++turns) descend(2);
  signal(SIGALRM, SIG_IGN);
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  printf("%ld %d\n", turns, signals_handled);
}

static ucontext_t scheduler, fiber;

FRAME void in_fiber(void) {
  for (int turn = 0; turn < 10; ++turn) {
    descend(1);
    swapcontext(&fiber, &scheduler);
  }
}

static void fibers(void) {
  static char stack[65536];
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &scheduler;
  makecontext(&fiber, in_fiber, 0);
  for (volatile int turn = 0; turn < 11; ++turn) {
    swapcontext(&scheduler, &fiber);
    leaf();
  }
}

static void family(void) {
  leaves(1);
  if (fork() == 0) {
    leaves(10);
    execl("/proc/self/exe", "scenes", "crash", NULL);
  }
  wait(NULL);
}

static void crash(void) {
  leaves(100);
  raise(SIGKILL);
}

static void plugins(void) {
  for (char** path = arguments; *path != NULL; ++path) {
    void* plugin = dlopen(*path, RTLD_NOW);
    REQUIRE(plugin != NULL);
    (*(void (**)(void))dlsym(plugin, "entry"))();
    dlclose(plugin);
  }
}

static pthread_barrier_t turn_taken;

FRAME void* early_worker(void* unused) {
  for (int phase = 0; phase < 3; ++phase) {
    leaves(100);
    pthread_barrier_wait(&turn_taken);
    pthread_barrier_wait(&turn_taken);
  }
  return unused;
}

UNCOUNTED static void say_calls(const char* function) {
  int64_t calls = 0;
  REQUIRE(caseprof_read("outer", "calls", function, CASEPROF_INCLUSIVE, &calls) == CASEPROF_OK);
  printf("%s %ld\n", function, calls);
}

// The arguments are the outer section's options.
static void sections(void) {
  pthread_t early, late;
  caseprof_section outer, inner;
  pthread_barrier_init(&turn_taken, NULL, 2);
  pthread_create(&early, NULL, early_worker, NULL);
  pthread_barrier_wait(&turn_taken);
  leaves(5000);

  caseprof_begin("outer", (const char* const*)arguments, &outer);
  leaves(1);
  pthread_barrier_wait(&turn_taken);
  pthread_barrier_wait(&turn_taken);
  pthread_create(&late, NULL, worker, (void*)1000);
  pthread_join(late, NULL);
  caseprof_begin("inner", (const char*[]){"profile=calls", "clock=cpu", NULL}, &inner);
  leaves(10);
  sleeping();
  caseprof_end(inner, CASEPROF_OUTCOME_PASSED);
  caseprof_end(outer, CASEPROF_OUTCOME_PASSED);

  for (int turn = 0; turn < 3; ++turn) pthread_barrier_wait(&turn_taken);
  pthread_join(early, NULL);
  say_calls("leaf");
  say_calls("leaves");
}

FRAME void* hoarder(void* unused) {
  left(13);
  pthread_barrier_wait(&turn_taken);
  return unused;
}

FRAME void* diver(void* depth) {
  if (depth != NULL) return diver((void*)((long)depth - 1));
  pthread_barrier_wait(&turn_taken);
  return NULL;
}

// Threads that together have more paths than the shared memory holds. The section is about none of them.
static void crowd(void) {
  const int dives = arguments[0] != NULL;
  const int count = dives ? 140 : 20;
  pthread_t started[count];
  caseprof_section outer;
  pthread_barrier_init(&turn_taken, NULL, count);
  caseprof_begin("outer", (const char*[]){"profile=calls", "threads=current", NULL}, &outer);
  for (int index = 0; index < count; ++index)
    pthread_create(&started[index], NULL, dives ? diver : hoarder, (void*)2040);
  for (int index = 0; index < count; ++index) pthread_join(started[index], NULL);
  leaves(7);
  caseprof_end(outer, CASEPROF_OUTCOME_PASSED);
  say_calls("leaf");
}

FRAME void escape(int number) { siglongjmp(landing, number); }

// Most of these signals interrupt a hook, which then never returns.
static void escapes(void) {
  signal(SIGALRM, escape);
  descend(2);
  for (volatile int turn = 0; turn < 100; ++turn) {
    if (sigsetjmp(landing, 1) == 0) {
      ualarm(100, 0);
      for (;;) descend(3);
    }
    leaves(1);
  }
}

int main(int count, char** words) {
  REQUIRE(count > 1);
  arguments = words + 2;
#define SCENE(name) \
  if (strcmp(words[1], #name) == 0) name()
  SCENE(recursion);
  SCENE(deep);
  SCENE(threads);
  SCENE(short_threads);
  SCENE(clocks);
  SCENE(jumps);
  SCENE(signals);
  SCENE(fibers);
  SCENE(family);
  SCENE(crash);
  SCENE(plugins);
  SCENE(sections);
  SCENE(crowd);
  SCENE(escapes);
}
