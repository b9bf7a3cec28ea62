#pragma once

#include <array>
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

// A thread's registers, of which a source may know only some.
class Registers {
 public:
  void set(Register name, std::uint64_t value) {
    values_[name] = value;
    known_ |= 1U << name;
  }
  void forget(Register name) { known_ &= ~(1U << name); }
  bool has(Register name) const { return (known_ >> name & 1U) != 0; }
  std::uint64_t operator[](Register name) const { return values_[name]; }

 private:
  std::array<std::uint64_t, register_count> values_{};
  std::uint32_t known_ = 0;
};

}  // namespace caseprof::unwind
