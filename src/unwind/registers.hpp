#pragma once

#include <array>
#include <cstdint>

#include "arch/arch.hpp"

namespace caseprof::unwind {

using arch::callee_saved, arch::callee_saved_count, arch::Register, arch::register_count;
using arch::frame_pointer, arch::program_counter, arch::stack_pointer;
using arch::return_address_offset, arch::return_address_register, arch::word_size;

// In place of a return address's offset from the CFA: it has not been saved.
inline constexpr int in_link_register = 0;

// A thread's registers, of which a source may know only some.
class Registers {
 public:
  void set(Register name, std::uint64_t value) {
    values_[name] = value;
    known_ |= std::uint64_t{1} << name;
  }
  void forget(Register name) { known_ &= ~(std::uint64_t{1} << name); }
  void keep_only(std::uint64_t mask) { known_ &= mask; }
  bool has(Register name) const { return (known_ >> name & 1U) != 0; }
  std::uint64_t operator[](Register name) const { return values_[name]; }

 private:
  std::array<std::uint64_t, register_count> values_{};
  std::uint64_t known_ = 0;
};

}  // namespace caseprof::unwind
