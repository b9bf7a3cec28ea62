#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace caseprof::arch {

// DWARF register numbers.
enum Register : std::uint8_t {
  rax,
  rdx,
  rcx,
  rbx,
  rsi,
  rdi,
  rbp,
  rsp,
  r8,
  r9,
  r10,
  r11,
  r12,
  r13,
  r14,
  r15,
  rip,
  register_count
};

inline constexpr Register frame_pointer = rbp;
inline constexpr Register stack_pointer = rsp;
inline constexpr Register program_counter = rip;

// The one by which unwind information describes the return address.
inline constexpr Register return_address_register = rip;

inline constexpr int word_size = 8;
// Where a function finds its return address on entry, from the canonical frame address (CFA).
inline constexpr int return_address_offset = -word_size;
// What a stored return address leads to.
constexpr std::uint64_t code_address(std::uint64_t return_address) { return return_address; }

// The registers that survive a call, one bit each.
inline constexpr std::uint64_t callee_saved =
    1U << rbx | 1U << rbp | 1U << r12 | 1U << r13 | 1U << r14 | 1U << r15;
inline constexpr int callee_saved_count = std::popcount(callee_saved);

inline constexpr Register return_value = rax;
inline constexpr std::array system_call_arguments{rdi, rsi, rdx, r10, r8, r9};

// The registers of one frame, laid out for shared memory.
struct RegisterValues {
  static constexpr std::size_t count = register_count;

  std::uint64_t known;  // one bit each
  std::uint64_t values[count];
};

// Whether a system call has just returned a large count. `syscall` leaves its return address in rcx.
constexpr bool follows_large_transfer(const RegisterValues& registers) {
  constexpr std::int64_t large_count = 1 << 20;
  return registers.values[rcx] == registers.values[rip] &&
         static_cast<std::int64_t>(registers.values[rax]) >= large_count;
}

// Those that unwinding needs, at this point of the calling function. The program counter is inside an
// instruction, one byte short of its end, like that of a caller's frame.
[[gnu::always_inline]] inline void read_registers(RegisterValues& registers) {
  registers.known = callee_saved | 1U << rsp | 1U << rip;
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

}  // namespace caseprof::arch
