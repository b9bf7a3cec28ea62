#include <stdio.h>

// Prints its arguments, and fails without any.
int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) puts(argv[i]);
  return argc == 1;
}
