#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace caseprof::os {

// A number under /proc/sys, such as "kernel/perf_event_paranoid".
std::optional<std::int64_t> read_sysctl(std::string_view name);
// The time that all CPUs have lost to a hypervisor and to interrupts, which no process need be charged for.
std::int64_t uncharged_cpu_ns();
// At most a tick old, which is as exact as the kernel tells it.
std::int64_t recent_uncharged_cpu_ns();
// How far a time namespace puts a process's monotonic clock ahead of the one in the kernel's records.
std::int64_t clock_offset_ns(pid_t pid);
std::int64_t own_clock_offset_ns();

// Widens the calling thread's affinity as far as its cpuset allows.
void allow_every_cpu();
// Those to which a child may move itself, whatever its affinity is now.
std::vector<int> reachable_cpus();
// With all others that the machine lists. A container's list may be made up.
std::vector<int> known_cpus();
// How many CPUs this process may run on.
std::size_t usable_cpu_count();

}  // namespace caseprof::os
