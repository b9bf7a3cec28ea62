#include "work.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

// Two instructions for each turn.
#define EXECUTE(instructions) \
  for (long turn = (instructions) / 2; turn != 0; --turn) __asm__ volatile("" : "+r"(turn))

INLINE void inlined(void) { EXECUTE(10000); }

FRAME void leaf(long instructions) { EXECUTE(instructions); }

FRAME void light(void) { leaf(20000); }

FRAME void heavy(void) {
  leaf(70000);
  inlined();
}

FRAME void fixed_work(void) {
  light();
  heavy();
}

FRAME void planted(void) { EXECUTE(IS_NEW ? 108000 : 100000); }

FRAME void relieved(void) { EXECUTE(IS_NEW ? 50000 : 100000); }

FRAME void random_work(void) {
  unsigned turns = 0;
  if (getrandom(&turns, sizeof turns, 0) < 0) abort();
  EXECUTE(2 + turns % 20000000);
}

static void* thread_main(void* unused) {
  light();
  return unused;
}

FRAME void threaded_work(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, thread_main, NULL);
  pthread_join(thread, NULL);
}

FRAME void forked_work(void) {
  heavy();
  if (fork() == 0) {
    light();
    _exit(0);
  }
  wait(NULL);
}

FRAME void handle_request(void) {
  for (int block = 0; block < IS_NEW; ++block) {
    void* volatile memory = malloc(40);
    free(memory);
  }
  EXECUTE(50000);
}

FRAME void touch_lines(void) {
  enum { line = 64, lines = 10000 };
  static volatile char memory[line * lines];
  for (long index = 0; index < lines; ++index) ++memory[line * index];
}

FRAME void nap(void) { usleep(IS_NEW ? 600000 : 200000); }
