#pragma once

#include "profile/totals.hpp"

namespace caseprof::capture {

// Where the main thread of a wall profile spent most time. A wait is named with the program's own function
// that waits, as in "Queue::pop [futex]". The name is empty if nothing was seen.
profile::FunctionTotal main_thread_hot_spot(const profile::Profile& profile);

}  // namespace caseprof::capture
