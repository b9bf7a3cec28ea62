#pragma once

#include "wire/stacks.hpp"

namespace caseprof::wire {

// Whether a system call has just returned a large count. `syscall` leaves its return address in rcx.
constexpr bool follows_large_transfer(const Registers& registers) {
  constexpr std::int64_t large_count = 1 << 20;
  constexpr int rax = 0;
  constexpr int rcx = 2;
  constexpr int rip = 16;
  return registers.values[rcx] == registers.values[rip] &&
         static_cast<std::int64_t>(registers.values[rax]) >= large_count;
}

}  // namespace caseprof::wire
