#pragma once

#include <cstdint>
#include <vector>

#include "profile/profile.hpp"

// Where every thread's time is counted, running or not, only the main thread's adds up to the elapsed time.
// Other profiles count whole.
namespace caseprof::analysis {

// The self cost of each stack.
std::vector<std::int64_t> measured_by_stack(const profile::Profile& profile, std::size_t metric);

// Where a framework runs its case on a thread of its own and only waits on the main one, that thread takes
// the main one's part.
profile::Profile led_by_case_thread(profile::Profile profile);

// Empties the other threads' samples.
void keep_measured_threads(profile::Profile& profile);

}  // namespace caseprof::analysis
