#pragma once

#include <stdlib.h>

#include "require.h"
#include "spin.h"

// Keeps the compiler from removing an allocation.
INLINE void* used(void* block) {
  __asm__ volatile("" : "+r"(block) : : "memory");
  return block;
}

// Macros, so that the leaf of the stack is the function that uses them.
#define CHURN(count, size) \
  for (long churned = 0; churned < (count); ++churned) free(used(malloc(size)))
#define LEAK(count, size) \
  for (long leaked = 0; leaked < (count); ++leaked) used(malloc(size))
