// The main thread sleeps, beside one that waits for ever.
#include <pthread.h>
#include <unistd.h>

#include "spin.h"

FRAME void* idle(void* unused) {
  pause();
  return unused;
}

FRAME void nap(void) { usleep(150000); }

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, idle, NULL);
  nap();
}
