// Prints what is read back for each argument: "PROFILERS METRIC FUNCTION...".
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "caseprof/caseprof.hpp"
#include "spin.h"

void* volatile kept_block;

namespace store {
[[gnu::abi_tag("v2")]] FRAME void tagged() { kept_block = std::malloc(100); }
FRAME void never_run() { kept_block = std::malloc(200); }
[[gnu::always_inline]] static inline void only_inlined() { kept_block = std::malloc(300); }
[[gnu::no_instrument_function]] FRAME void uncounted() { only_inlined(); }
}  // namespace store

extern "C" [[gnu::alias("_ZN5store9never_runEv")]] void __second_name_of_it() noexcept;

// NOLINTNEXTLINE(bugprone-exception-escape): any other exception should fail the test
int main(int count, char** arguments) {
  if (const char* plugin = std::getenv("PLUGIN")) dlopen(plugin, RTLD_NOW);
  if (count < 3) return store::tagged(), 0;
  const char* options[] = {arguments[1], "heap-exact=true", nullptr};
  caseprof_section section = 0;
  caseprof_begin("work", options, &section);
  store::tagged();
  caseprof_end(section, CASEPROF_OUTCOME_PASSED);
  for (int index = 3; index < count; ++index) {
    try {
      const caseprof::Costs costs = caseprof::report("work").inclusive(arguments[index]);
      const long value = costs.value(arguments[2]);
      std::printf("%s %ld\n%s.stack %s\n", arguments[index], value, arguments[index],
                  costs.heaviest_stack(arguments[2]).c_str());
    } catch (const caseprof::Error& error) {
      std::printf("%s %s\n", arguments[index], error.what());
    }
  }
}
