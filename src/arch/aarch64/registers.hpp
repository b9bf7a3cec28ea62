#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

// This header and instructions.hpp compile for any CPU, so that the unwinder can be tested there.
namespace caseprof::arch {

// DWARF register numbers, which perf shares.
enum Register : std::uint8_t {
  x0,
  x1,
  x2,
  x3,
  x4,
  x5,
  x8 = 8,
  x19 = 19,
  x29 = 29,
  x30,
  sp,
  pc,
  register_count
};

inline constexpr Register frame_pointer = x29;
inline constexpr Register stack_pointer = sp;
inline constexpr Register program_counter = pc;
inline constexpr Register return_address_register = x30;

inline constexpr int word_size = 8;
// A call leaves the return address in x30, and nothing on the stack.
inline constexpr int return_address_offset = 0;

// Without its signature, whose width only the CPU knows.
inline std::uint64_t code_address(std::uint64_t return_address) {
#if defined(__aarch64__)
  register std::uint64_t link asm("x30") = return_address;
  asm("hint #7" : "+r"(link));  // xpaclri, which a CPU that signs nothing ignores
  return link;
#else
  return return_address & ((std::uint64_t{1} << 48) - 1);
#endif
}

inline constexpr std::uint64_t callee_saved = (std::uint64_t{1} << x30) - (std::uint64_t{1} << x19);
inline constexpr int callee_saved_count = std::popcount(callee_saved);

inline constexpr Register return_value = x0;
inline constexpr std::array system_call_arguments{x0, x1, x2, x3, x4, x5};

// glibc describes all of its clone.
inline constexpr std::uint64_t longest_clone_gap = 0;

struct RegisterValues {
  static constexpr std::size_t count = register_count;

  std::uint64_t known;  // one bit each
  std::uint64_t values[count];
};

}  // namespace caseprof::arch
