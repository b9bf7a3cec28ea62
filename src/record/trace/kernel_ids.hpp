#pragma once

#include <sys/types.h>

#include <map>
#include <set>

// ftrace knows a thread only by its id in the kernel's first PID namespace. In a container, the id that we
// see would name a stranger.
namespace caseprof::record::trace {

bool shares_kernel_ids();

// From our ids of threads to the kernel's. Those that have ended may be left out.
std::map<pid_t, pid_t> kernel_ids_of(const std::set<pid_t>& threads);

}  // namespace caseprof::record::trace
