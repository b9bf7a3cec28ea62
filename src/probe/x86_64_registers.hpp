#pragma once

#include <cstdint>

#include "wire/stacks.hpp"

namespace caseprof::probe {

// DWARF register numbers.
enum Register : std::uint8_t { rbx = 3, rbp = 6, rsp = 7, r12 = 12, r13, r14, r15, rip };

// Those that unwinding needs, at this point of the calling function. The program counter is inside an
// instruction, one byte short of its end, like that of a caller's frame.
[[gnu::always_inline]] inline void read_registers(wire::Registers& registers) {
  registers.known =
      1U << rbx | 1U << rbp | 1U << rsp | 1U << r12 | 1U << r13 | 1U << r14 | 1U << r15 | 1U << rip;
  asm volatile(
      "mov %%rbx, 3*8(%0); mov %%rbp, 6*8(%0); mov %%rsp, 7*8(%0); mov %%r12, 12*8(%0);"
      "mov %%r13, 13*8(%0); mov %%r14, 14*8(%0); mov %%r15, 15*8(%0);"
      "lea -1(%%rip), %%rax; mov %%rax, 16*8(%0)"
      :
      : "r"(registers.values)
      : "rax", "memory");
}

// glibc keeps a thread's descriptor at the top of its stack, except for the first thread's.
inline std::uintptr_t thread_descriptor() {
  std::uintptr_t address = 0;
  asm("mov %%fs:0, %0" : "=r"(address));
  return address;
}

}  // namespace caseprof::probe
