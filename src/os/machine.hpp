#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace caseprof::os {

// A number under /proc/sys, such as "kernel/perf_event_paranoid".
std::optional<std::int64_t> read_sysctl(std::string_view name);
// The time that all CPUs have lost to a hypervisor and to interrupts, which no process need be charged for.
std::int64_t uncharged_cpu_ns();
std::vector<int> online_cpus();
// How many CPUs this process may run on.
std::size_t usable_cpu_count();

}  // namespace caseprof::os
