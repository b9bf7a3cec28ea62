// Spends the given milliseconds of CPU time, nearly all within the C library.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "spin.h"

FRAME void format_words(long milliseconds) {
  char text[64];
  while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000)) {
    for (int word = 0; word < 2000; ++word) snprintf(text, sizeof text, "%d %g", word, 0.1 * word);
  }
}

FRAME void run(long milliseconds) { format_words(milliseconds); }

int main(int count, char** arguments) { run(count > 1 ? strtol(arguments[1], NULL, 10) : 0); }
