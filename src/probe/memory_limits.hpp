#pragma once

#include <sys/resource.h>
#include <sys/types.h>

// Keeps the probe's memory from using up what the program's limits allow.
namespace caseprof::probe {

// Does what `lock_all`, which is mlockall, would do without the probe.
int lock_program_memory(int flags, int (*lock_all)(int flags));

// Before a resource limit of a process is set; zero is this one.
void before_limit(pid_t pid, int resource, const rlimit* limit);

}  // namespace caseprof::probe
