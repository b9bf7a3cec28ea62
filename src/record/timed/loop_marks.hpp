#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "record/call_tree.hpp"
#include "suites/marks.hpp"

namespace caseprof::record {

// The calls of a framework that bracket what it times: as many as the CPU has breakpoints. `start` may
// call `resume` or have it inlined, and likewise `finish` and `pause`.
enum class LoopMark : std::uint8_t { start, finish, pause, resume };

struct LoopMarks {
  std::vector<std::uint64_t> addresses;  // by LoopMark
  bool may_execute_itself = false;       // to turn address randomization off
};

// In the file's own addresses. Nothing unless it names them all.
std::optional<LoopMarks> find_loop_marks(const suites::LoopSymbols& wanted, const symbols::ObjectFile& file);
// In the addresses of a process that has finished loading.
std::optional<LoopMarks> find_loop_marks(const suites::LoopSymbols& wanted, pid_t pid, CallTree& tree);

// An event that writes a sample each time the instruction is about to be executed.
perf_event_attr breakpoint_at(std::uint64_t address);
// What one hit costs a program on this machine, measured once. Nothing if breakpoints do not work here.
std::optional<std::int64_t> breakpoint_cost_ns();

}  // namespace caseprof::record
