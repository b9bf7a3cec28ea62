#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <cstdint>

#include "os/descriptor.hpp"
#include "os/error.hpp"

namespace caseprof::record::perf {

// What this kernel lets this user do, found by trying.
struct Abilities {
  bool kernel_samples = false;
  bool build_ids = false;       // Linux 5.12
  bool inherit_thread = false;  // Linux 5.13
  bool lost_count = false;      // Linux 6.0
};

// Every event of ours starts from this: user space only, on the monotonic clock, and with the fields that let
// records of different events share a ring.
perf_event_attr event_attributes(perf_type_id type, std::uint64_t config);

// Empty, with errno set, on failure. A `cpu` of -1 means any.
os::Descriptor open_event(const perf_event_attr& attributes, pid_t tid, int cpu);

Abilities probe_abilities();
// Whether a seccomp filter answers perf_event_open by killing the caller, as systemd's do by default.
bool is_opening_fatal();

// Explains why perf_event_open failed with `code`, and names the fix.
os::Error open_error(int code);

}  // namespace caseprof::record::perf
