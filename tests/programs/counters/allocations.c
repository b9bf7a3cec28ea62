// Does nothing but allocate, so that an exact heap profile is most of its time.
#include <stdlib.h>

int main(void) {
  for (int turn = 0; turn < 200000; ++turn) {
    void* volatile block = malloc(32);
    free(block);
  }
}
