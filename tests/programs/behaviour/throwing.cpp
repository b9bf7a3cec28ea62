#include <dlfcn.h>
#include <pthread.h>

#include "habits.h"

namespace {

FRAME void fail() { throw 1; }

void* throw_often(void* unused) {
  REPEAT_FOR_CPU_MS(60) {
    try {
      fail();
    } catch (int) {
      continue;
    }
  }
  return unused;
}

}  // namespace

// Both hold locks that an unwinder inside the process would want. PLUGIN names the library.
HABIT(loads_and_throws) {
  pthread_t thrower{};
  REQUIRE(pthread_create(&thrower, nullptr, throw_often, nullptr) == 0);
  REPEAT_FOR_CPU_MS(60) {
    void* plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
    REQUIRE(plugin != nullptr && dlclose(plugin) == 0);
  }
  REQUIRE(pthread_join(thrower, nullptr) == 0);
}
