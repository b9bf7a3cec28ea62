#pragma once

#include "profile/profile.hpp"
#include "results/case_record.hpp"

namespace caseprof::capture {

// Where the main thread of a wall profile spent most time. A wait is named with the program's own function
// that waits, as in "Queue::pop [futex]".
void find_main_thread_hot_spot(const profile::Profile& profile, results::ProfileSummary& summary);

}  // namespace caseprof::capture
