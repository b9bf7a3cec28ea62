#pragma once

// What the x86-64 calling convention and glibc tell about frames that .eh_frame does not describe.

#include <cstdint>

#include "unwind/step.hpp"

namespace caseprof::unwind {

// clone and clone3 end their FDE before the system call, and start one with no caller for the new thread:
//     syscall; test %rax,%rax; jl error; jz thread_start; ret
// Both threads run these instructions.
inline constexpr std::uint64_t longest_clone_gap = 14;

// For a frame in that gap. A source without rax sees a blocked thread, which can only be the parent.
inline bool is_new_thread(const Registers& registers) { return registers.has(rax) && registers[rax] == 0; }

// For a return address at a function's first byte: whether makecontext planted it, as __start_context.
bool is_context_start(const Registers& registers);

// Infers the caller from the frame pointer or the top of the stack, and accepts it only if it is in code.
Outcome guess_caller(ModuleMap modules, StackCopy stack, RuleCache& cache, Frame& frame);

}  // namespace caseprof::unwind
