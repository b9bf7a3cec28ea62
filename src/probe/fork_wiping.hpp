#pragma once

#include <atomic>
#include <cstddef>

// Memory that a forked child finds zeroed.
namespace caseprof::probe {

// For whole pages of private memory. False if the kernel refuses.
bool wipe_on_fork(void* start, std::size_t size);

// The kernel cannot, as gVisor's. A fork handler does it, which a child of `_Fork` or `clone` never runs.
inline constinit std::atomic<bool> is_wiped_by_handler{false};

}  // namespace caseprof::probe
