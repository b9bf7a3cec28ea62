// growing threads N: that many threads, all alive at once, each work for a millisecond.
// growing stacks N: works for a quarter of a millisecond, and allocates, under each of that many distinct
// stacks.
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define FRAME __attribute__((noinline))

static pthread_barrier_t all_done;

static FRAME void work(int quarters) {
  for (uint64_t turn = 0, value = 1; turn < quarters * 250000ULL; ++turn)
    __asm__ volatile("imul %0, %0" : "+r"(value));
  void* volatile block = malloc(64);
  free(block);
}

static void* thread_main(void* unused) {
  work(4);
  pthread_barrier_wait(&all_done);
  return unused;
}

// The bits of `path` choose the calls. The differing texts keep the two functions from being merged.
static FRAME void descend(unsigned path, int depth);
static FRAME void left(unsigned path, int depth) {
  descend(path, depth);
  __asm__ volatile("# left");
}
static FRAME void right(unsigned path, int depth) {
  descend(path, depth);
  __asm__ volatile("# right");
}
static FRAME void descend(unsigned path, int depth) {
  if (depth == 0) {
    work(1);
  } else {
    (path >> (depth - 1) & 1 ? left : right)(path, depth - 1);
  }
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const unsigned size = strtoul(arguments[2], NULL, 10);
  if (strcmp(arguments[1], "stacks") == 0) {
    for (unsigned path = 0; path < size; ++path) descend(path, 20);
    return 0;
  }
  pthread_barrier_init(&all_done, NULL, size + 1);
  for (unsigned started = 0; started < size; ++started) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, thread_main, NULL) != 0) return 1;
  }
  pthread_barrier_wait(&all_done);
  return 0;
}
