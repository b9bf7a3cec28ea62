// Unlike a test framework, whose report holds times, this allocates the same in every run.
#include "work.h"

int main(void) { allocate_blocks(); }
