#pragma once

#include <sys/syscall.h>
#include <ucontext.h>

#include <cerrno>
#include <cstdint>

#include "arch/aarch64/registers.hpp"

namespace caseprof::arch {

// A handler returns through the vdso.
inline constexpr unsigned long restorer_flag = 0;
inline constexpr void (*return_from_signal)() = nullptr;

inline bool follows_interrupted_call(const ucontext_t& context) {
  const auto* const registers = context.uc_mcontext.regs;
  return static_cast<long>(registers[x0]) == -EINTR && registers[x8] < 512;  // the call's number
}

inline RegisterValues interrupted_registers(const ucontext_t& context) {
  RegisterValues registers{.known = (std::uint64_t{1} << RegisterValues::count) - 1, .values = {}};
  for (std::size_t number = 0; number < sp; ++number)
    registers.values[number] = context.uc_mcontext.regs[number];
  registers.values[sp] = context.uc_mcontext.sp;
  registers.values[pc] = context.uc_mcontext.pc;
  return registers;
}

}  // namespace caseprof::arch
