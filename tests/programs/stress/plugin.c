#include <stdlib.h>

#include "spin.h"

FRAME long in_plugin(long value) {
  void* volatile block = malloc(24);
  free(block);
  return 3 * value;
}
