#pragma once

#include <elf.h>
#include <linux/audit.h>
#include <sys/syscall.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "arch/aarch64/registers.hpp"

namespace caseprof::arch {

inline constexpr std::string_view name = "aarch64";
inline constexpr int elf_machine = EM_AARCH64;
inline constexpr std::uint32_t audit_architecture = AUDIT_ARCH_AARCH64;
inline constexpr std::size_t smallest_page_size = 4 << 10;
inline constexpr std::size_t largest_page_size = 64 << 10;
// By glibc's other name for getpagesize, which no program mocks.
[[gnu::const, gnu::visibility("default")]] int glibc_page_size() asm("__getpagesize");
inline std::size_t page_size() { return static_cast<std::size_t>(glibc_page_size()); }

inline constexpr std::uint64_t breakpoint_length = 4;
inline constexpr const char* vdso_clock_function = "__kernel_clock_gettime";

inline constexpr long system_call_count = 512;
inline constexpr std::array<long, 0> older_polling_calls{};

[[gnu::always_inline]] inline long system_call(long number, const long (&words)[6]) {
  register long which asm("x8") = number;
  register long first asm("x0") = words[0];
  register long second asm("x1") = words[1];
  register long third asm("x2") = words[2];
  register long fourth asm("x3") = words[3];
  register long fifth asm("x4") = words[4];
  register long sixth asm("x5") = words[5];
  asm volatile("svc #0"
               : "+r"(first)
               : "r"(which), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
               : "memory");
  return first;
}

// Whether a system call has just returned a large count. It leaves its number in x8.
constexpr bool follows_large_transfer(const RegisterValues& registers) {
  constexpr std::int64_t large_count = 1 << 20;
  return registers.values[x8] >= SYS_read && registers.values[x8] <= SYS_sendfile &&
         static_cast<std::int64_t>(registers.values[x0]) >= large_count;
}

// Those that unwinding needs, at this point of the calling function, which is made to save x30. The program
// counter is inside an instruction, one byte short of its end, like that of a caller's frame.
[[gnu::always_inline]] inline void read_registers(RegisterValues& registers) {
  registers.known = callee_saved | std::uint64_t{1} << sp | std::uint64_t{1} << pc;
  asm volatile(
      "stp x19, x20, [%0, #19*8]; stp x21, x22, [%0, #21*8]; stp x23, x24, [%0, #23*8];"
      "stp x25, x26, [%0, #25*8]; stp x27, x28, [%0, #27*8]; str x29, [%0, #29*8];"
      "mov x30, sp; str x30, [%0, #31*8]; adr x30, . + 3; str x30, [%0, #32*8]"
      :
      : "r"(registers.values)
      : "x30", "memory");
}

// glibc keeps a thread's descriptor at the top of its stack, except for the first thread's. This is its end.
inline std::uintptr_t thread_descriptor() {
  return reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer());
}

constexpr bool is_spin_lock_taken(int word) { return word != 0; }

inline std::uint64_t read_cycles() {
  std::uint64_t count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
}

// Once all earlier instructions have ended.
inline std::uint64_t read_cycles_in_order() {
  asm volatile("isb" : : : "memory");
  return read_cycles();
}

// The kernel's name for that counter, as a clock source.
inline constexpr std::string_view cycle_clock_source = "arch_sys_counter\n";

constexpr bool fills_address_slot(std::uint32_t relocation) {
  return relocation == R_AARCH64_JUMP_SLOT || relocation == R_AARCH64_GLOB_DAT;
}
inline constexpr std::uint32_t relative_relocation = R_AARCH64_RELATIVE;
inline constexpr std::uint32_t indirect_relocation = R_AARCH64_IRELATIVE;

inline std::string_view counted_cpu_class() { return name; }
inline constexpr std::string_view counting_tunables;

}  // namespace caseprof::arch
