#pragma once

#include <cstdint>

#include "unwind/outcome.hpp"
#include "unwind/rule.hpp"
#include "unwind/unwind.hpp"

namespace caseprof::unwind {

// The state of a walk. The stack pointer and the program counter are always known.
struct Frame {
  Registers registers;
  // Stopped before an instruction, by a sample or a signal, rather than waiting for a call to return.
  bool interrupted = true;
};

const CodeRange* find_range(ModuleMap modules, std::uint64_t address);

// Each turns `frame` into its caller, or leaves it as it is and says why it cannot.
Outcome step_by_offsets(const Rule& rule, StackCopy stack, Frame& frame);
Outcome step_by_row(const FrameRow& row, StackCopy stack, Frame& frame);

}  // namespace caseprof::unwind
