#pragma once

#include <ucontext.h>

#include <cerrno>
#include <csignal>
#include <cstdint>

#include "arch/x86_64/registers.hpp"

namespace caseprof::arch {

inline constexpr unsigned long restorer_flag = 0x04000000;
// Debuggers and libgcc know a signal frame by exactly these bytes.
[[gnu::naked]] inline void return_from_signal() { asm("movq $15, %rax; syscall"); }

inline bool follows_interrupted_call(const ucontext_t& context) {
  const greg_t* const registers = context.uc_mcontext.gregs;
  // `syscall` leaves its return address in rcx.
  return registers[REG_RAX] == -EINTR && registers[REG_RCX] == registers[REG_RIP];
}

inline RegisterValues interrupted_registers(const ucontext_t& context) {
  constexpr int by_dwarf_number[RegisterValues::count] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  RegisterValues registers{.known = (1U << RegisterValues::count) - 1, .values = {}};
  for (std::size_t number = 0; number < RegisterValues::count; ++number) {
    registers.values[number] = context.uc_mcontext.gregs[by_dwarf_number[number]];
  }
  return registers;
}

}  // namespace caseprof::arch
