#pragma once

#include <linux/perf_event.h>

#include <cstdint>

// System calls tried in a child. Each gives zero, an errno, or `killed`.
namespace caseprof::doctor {

// A seccomp filter ended the process that made the call.
inline constexpr int killed = -1;

// Whether an event can be opened, and then counts what the child does.
int try_event(perf_event_attr attributes);
// Likewise, for an execute breakpoint on a function that the child calls.
int try_breakpoint();

enum class Reader : std::uint8_t { parent, sibling };
// Whether the system call and the memory of a waiting process can be read.
int try_reading(Reader reader);

}  // namespace caseprof::doctor
