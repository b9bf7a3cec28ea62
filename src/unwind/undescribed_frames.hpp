#pragma once

// What the calling convention and glibc tell about frames that .eh_frame does not describe.

#include <cstdint>

#include "unwind/step.hpp"

namespace caseprof::unwind {

// For a frame in `arch::longest_clone_gap`. A source without the return value sees a blocked thread, which
// can only be the parent.
inline bool is_new_thread(const Registers& registers) {
  return registers.has(arch::return_value) && registers[arch::return_value] == 0;
}

// For a return address at a function's first byte: whether makecontext planted it, as __start_context.
bool is_context_start(const Registers& registers);

// For a return address in a signal's trampoline that has no unwind information: what the signal interrupted.
std::optional<Registers> registers_in_signal_frame(StackCopy stack, const Registers& registers);

// Infers the caller from the frame pointer or the top of the stack, and accepts it only if it is in code.
Outcome guess_caller(ModuleMap modules, StackCopy stack, RuleCache& cache, Frame& frame);

}  // namespace caseprof::unwind
