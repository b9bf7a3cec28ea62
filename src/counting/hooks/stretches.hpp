#pragma once

#include <cstdint>

// What the frameworks' wrappers tell Callgrind. Until one does, the program runs uninstrumented.
namespace caseprof::counting::hooks {

// As `wire::CountJob` has them.
void plan_iterations(std::int64_t iterations);

void begin_test();
void end_test();

// Each thread of a timed loop calls these in turn. A benchmark's first loop warms it up and tells its size,
// and the second is the one that counts.
std::int64_t iterations_for_loop(std::int64_t asked);
// Around every call into the framework from a loop. They may nest.
void enter_framework();
void leave_framework();
// Between those two. The first and the last once all threads have met.
void start_loop();
void set_paused(bool is_paused);
void add_iterations(std::int64_t count);
void finish_loop();

}  // namespace caseprof::counting::hooks

// The name under which Valgrind takes a function for the wrapper of `symbol`, in whichever file. "Za" in a
// symbol matches anything, and "ZZ" is a Z.
#define CASEPROF_WRAPPER(Result, symbol) \
  extern "C" [[gnu::visibility("default")]] Result I_WRAP_SONAME_FNNAME_ZZ(Za, symbol)
