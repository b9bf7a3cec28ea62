// Works 300 ms below a local array whose pages it never touches.
#include "spin.h"

FRAME void work(void) { SPIN_MS(300); }

FRAME void with_array(void) {
  char array[40000];
  __asm__ volatile("" : : "r"(array) : "memory");
  work();
  __asm__ volatile("" : : "r"(array) : "memory");
}

int main(void) { with_array(); }
