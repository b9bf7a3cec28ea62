#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "os/descriptor.hpp"

namespace caseprof::os {

struct ProcessState {
  pid_t parent = 0;
  std::int64_t birth = 0;   // in ticks since boot; tells apart processes that had the same id
  std::int64_t cpu_ns = 0;  // of all its threads, ended ones too
  // The kernel rounds these down to ticks.
  std::int64_t system_ns = 0;
  std::int64_t reaped_cpu_ns = 0;  // of the children that it has waited for
  std::int64_t reaped_system_ns = 0;
  std::int64_t resident_bytes = 0;
};

// None once the process has been waited for.
std::optional<ProcessState> process_state(pid_t pid);
// When it was forked, on the clock that stamps files.
std::optional<std::int64_t> calendar_birth_ns(pid_t pid);
// The process that a thread belongs to; none if there is no such thread.
std::optional<pid_t> process_of_thread(pid_t tid);
// Readable once the process has ended. Empty, with errno set, on failure.
Descriptor watch_process(pid_t pid);
// None on a kernel without CONFIG_PROC_CHILDREN.
std::vector<pid_t> listed_children_of(pid_t pid);
// Like descendants_of, but quick on a machine with many processes, and without this process and its own
// descendants. It may miss one whose sibling ends meanwhile.
std::vector<pid_t> other_descendants_of(pid_t pid);

}  // namespace caseprof::os
