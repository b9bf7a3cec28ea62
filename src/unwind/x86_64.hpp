#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace caseprof::unwind {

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

// A call instruction pushes one word, so the return address lies just below the canonical frame address
// (CFA).
inline constexpr int word_size = 8;
inline constexpr int return_address_offset = -word_size;

// The registers that survive a call, one bit each.
inline constexpr std::uint32_t callee_saved =
    1U << rbx | 1U << rbp | 1U << r12 | 1U << r13 | 1U << r14 | 1U << r15;
inline constexpr int callee_saved_count = std::popcount(callee_saved);

// A thread's registers, of which a source may know only some.
class Registers {
 public:
  void set(Register name, std::uint64_t value) {
    values_[name] = value;
    known_ |= 1U << name;
  }
  void forget(Register name) { known_ &= ~(1U << name); }
  void keep_only(std::uint32_t mask) { known_ &= mask; }
  bool has(Register name) const { return (known_ >> name & 1U) != 0; }
  std::uint64_t operator[](Register name) const { return values_[name]; }

 private:
  std::array<std::uint64_t, register_count> values_{};
  std::uint32_t known_ = 0;
};

}  // namespace caseprof::unwind
