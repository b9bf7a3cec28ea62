#pragma once

#include <cstddef>
#include <functional>

namespace caseprof::os {

// Calls `work` with every index below `count`, on this thread and on more if each gets `least_per_thread`.
// An exception is passed on once all have stopped.
void in_parallel(std::size_t count, std::size_t least_per_thread,
                 const std::function<void(std::size_t)>& work);

}  // namespace caseprof::os
