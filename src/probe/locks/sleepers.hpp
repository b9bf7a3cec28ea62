#pragma once

#include <cstdint>

// The threads that wait for conditions. The C library takes the mutex again within that wait, out of the
// hooks' sight, so only the time of the signal tells where the one ends and the other begins.
namespace caseprof::probe::locks {

struct Sleeper;

// Null if there are too many.
Sleeper* begin_sleep(const void* condition);
// When it was signalled; zero if it was not.
std::int64_t end_sleep(Sleeper* sleeper);

// Before the signal is given.
void note_signal(const void* condition, bool wakes_all);

}  // namespace caseprof::probe::locks
