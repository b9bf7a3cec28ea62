// Allocates and works on two threads, 60 ms each, without any fault for a sanitizer to report.
#include <pthread.h>

#include "habits.h"

FRAME void* work(void* unused) {
  REPEAT_FOR_CPU_MS(20) {
    void* volatile block = malloc(100);
    free(block);
  }
  WORK_MS(40);
  return unused;
}

int main(void) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, work, NULL) == 0);
  work(NULL);
  REQUIRE(pthread_join(thread, NULL) == 0);
}
