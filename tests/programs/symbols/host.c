// host STEP...: a plugin host. The steps are `load PATH` (prints the plugin's
// address), `first MS` and `second MS` (call it from a function of that name), `unload -` and `shell LINE`.
#include <dlfcn.h>
#include <string.h>

#include "require.h"
#include "spin.h"

static void* plugin;
static void (*plugin_run)(int);

static void unload(void) { REQUIRE(dlclose(plugin) == 0); }

static void load(const char* path) {
  plugin = dlopen(path, RTLD_NOW);
  REQUIRE(plugin);
  plugin_run = (void (*)(int))dlsym(plugin, "plugin_run");
  REQUIRE(plugin_run);
  printf("%p\n", (void*)plugin_run);
}

FRAME void first(int ms) { plugin_run(ms); }
FRAME void second(int ms) { plugin_run(ms); }

int main(int argc, char** argv) {
  for (int at = 1; at + 1 < argc; at += 2) {
    const char* step = argv[at];
    const char* argument = argv[at + 1];
    if (strcmp(step, "load") == 0) load(argument);
    if (strcmp(step, "unload") == 0) unload();
    if (strcmp(step, "first") == 0) first(atoi(argument));
    if (strcmp(step, "second") == 0) second(atoi(argument));
    if (strcmp(step, "shell") == 0) REQUIRE(system(argument) == 0);
  }
}
