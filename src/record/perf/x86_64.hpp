#pragma once

#include <asm/perf_regs.h>

#include <array>
#include <cstdint>
#include <utility>

#include "unwind/x86_64.hpp"

namespace caseprof::record::perf {

// In the order of perf's numbers, which is their order in a sample.
inline constexpr std::array<std::pair<int, unwind::Register>, unwind::register_count> sampled_registers{{
    {PERF_REG_X86_AX, unwind::rax},
    {PERF_REG_X86_BX, unwind::rbx},
    {PERF_REG_X86_CX, unwind::rcx},
    {PERF_REG_X86_DX, unwind::rdx},
    {PERF_REG_X86_SI, unwind::rsi},
    {PERF_REG_X86_DI, unwind::rdi},
    {PERF_REG_X86_BP, unwind::rbp},
    {PERF_REG_X86_SP, unwind::rsp},
    {PERF_REG_X86_IP, unwind::rip},
    {PERF_REG_X86_R8, unwind::r8},
    {PERF_REG_X86_R9, unwind::r9},
    {PERF_REG_X86_R10, unwind::r10},
    {PERF_REG_X86_R11, unwind::r11},
    {PERF_REG_X86_R12, unwind::r12},
    {PERF_REG_X86_R13, unwind::r13},
    {PERF_REG_X86_R14, unwind::r14},
    {PERF_REG_X86_R15, unwind::r15},
}};

constexpr std::uint64_t sampled_register_mask() {
  std::uint64_t mask = 0;
  for (const auto& entry : sampled_registers) mask |= std::uint64_t{1} << entry.first;
  return mask;
}

}  // namespace caseprof::record::perf
