#pragma once

#include <unistd.h>

namespace caseprof::probe {

// Like getenv, which a program may replace with one that allocates, as bash does.
inline const char* find_variable(const char* name) {
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const char* wanted = name;
    const char* found = *entry;
    for (; *wanted != '\0' && *wanted == *found; ++wanted) ++found;
    if (*wanted == '\0' && *found == '=') return found + 1;
  }
  return nullptr;
}

}  // namespace caseprof::probe
