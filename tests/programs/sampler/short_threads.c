// Runs 2,000 threads of 300 microseconds, each shorter than a sampling period, then works 100 ms itself.
#include <pthread.h>

#include "cpu_report.h"
#include "require.h"
#include "spin.h"

FRAME void* short_lived(void* result) {
  SPIN_MS(0.3);
  return result;
}

FRAME void after_threads(void) { SPIN_MS(100); }

int main(void) {
  enum { batches = 100, batch_size = 20 };
  for (int batch = 0; batch < batches; ++batch) {
    pthread_t threads[batch_size];
    for (int i = 0; i < batch_size; ++i) REQUIRE(pthread_create(&threads[i], NULL, short_lived, NULL) == 0);
    for (int i = 0; i < batch_size; ++i) pthread_join(threads[i], NULL);
  }
  after_threads();
  print_cpu_ns();
}
