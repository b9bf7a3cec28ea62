#pragma once

#include <asm/perf_regs.h>

#include <array>
#include <cstdint>
#include <utility>

#include "arch/x86_64/registers.hpp"

namespace caseprof::arch {

// In the order of perf's numbers, which is their order in a sample.
inline constexpr std::array<std::pair<int, Register>, register_count> sampled_registers{{
    {PERF_REG_X86_AX, rax},
    {PERF_REG_X86_BX, rbx},
    {PERF_REG_X86_CX, rcx},
    {PERF_REG_X86_DX, rdx},
    {PERF_REG_X86_SI, rsi},
    {PERF_REG_X86_DI, rdi},
    {PERF_REG_X86_BP, rbp},
    {PERF_REG_X86_SP, rsp},
    {PERF_REG_X86_IP, rip},
    {PERF_REG_X86_R8, r8},
    {PERF_REG_X86_R9, r9},
    {PERF_REG_X86_R10, r10},
    {PERF_REG_X86_R11, r11},
    {PERF_REG_X86_R12, r12},
    {PERF_REG_X86_R13, r13},
    {PERF_REG_X86_R14, r14},
    {PERF_REG_X86_R15, r15},
}};

constexpr std::uint64_t sampled_register_mask() {
  std::uint64_t mask = 0;
  for (const auto& entry : sampled_registers) mask |= std::uint64_t{1} << entry.first;
  return mask;
}

}  // namespace caseprof::arch
