#include "spin.h"

__attribute__((constructor)) static void work_under_the_loaders_lock(void) { SPIN_MS(0.1); }
