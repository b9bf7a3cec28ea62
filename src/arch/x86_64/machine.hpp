#pragma once

#include <elf.h>
#include <linux/audit.h>
#include <sys/syscall.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace caseprof::arch {

inline constexpr std::string_view name = "x86-64";
inline constexpr int elf_machine = EM_X86_64;
inline constexpr std::uint32_t audit_architecture = AUDIT_ARCH_X86_64;
inline constexpr std::size_t smallest_page_size = 4096;
inline constexpr std::size_t largest_page_size = 4096;
constexpr std::size_t page_size() { return smallest_page_size; }

inline constexpr std::uint64_t breakpoint_length = sizeof(long);
inline constexpr const char* vdso_clock_function = "__vdso_clock_gettime";

inline constexpr long system_call_count = 512;
// Those that wait as `ppoll` does, and that newer CPUs lack.
inline constexpr std::array<long, 2> older_polling_calls{SYS_select, SYS_epoll_wait};

[[gnu::always_inline]] inline long system_call(long number, const long (&words)[6]) {
  register long fourth asm("r10") = words[3];
  register long fifth asm("r8") = words[4];
  register long sixth asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

// glibc's clone and clone3 end their FDE before the system call, and start one with no caller for the new
// thread:
//     syscall; test %rax,%rax; jl error; jz thread_start; ret
// Both threads run these instructions.
inline constexpr std::uint64_t longest_clone_gap = 14;

// glibc's counts down from 1 here.
constexpr bool is_spin_lock_taken(int word) { return word != 1; }

inline std::uint64_t read_cycles() { return __builtin_ia32_rdtsc(); }

// Once all earlier instructions have ended.
inline std::uint64_t read_cycles_in_order() {
  __builtin_ia32_lfence();
  return read_cycles();
}

// The kernel's name for that counter, as a clock source.
inline constexpr std::string_view cycle_clock_source = "tsc\n";

constexpr bool fills_address_slot(std::uint32_t relocation) {
  return relocation == R_X86_64_JUMP_SLOT || relocation == R_X86_64_GLOB_DAT;
}
inline constexpr std::uint32_t relative_relocation = R_X86_64_RELATIVE;
inline constexpr std::uint32_t indirect_relocation = R_X86_64_IRELATIVE;

// Under Valgrind a CPU is one of a few models, by which glibc picks its routines.
inline std::string_view counted_cpu_class() {
  if (__builtin_cpu_supports("avx2")) return "x86-64 with AVX2";
  return __builtin_cpu_supports("avx") ? "x86-64 with AVX" : "x86-64 without AVX";
}

// These keep glibc from `rep movsb`, which Valgrind counts once for each byte, and from asking for cache
// sizes.
inline constexpr std::string_view counting_tunables =
    "glibc.cpu.x86_rep_movsb_threshold=0x4000000000:glibc.cpu.x86_rep_stosb_threshold=0x4000000000:"
    "glibc.cpu.x86_non_temporal_threshold=0x4000000000:glibc.cpu.x86_shared_cache_size=0x800000:"
    "glibc.cpu.x86_data_cache_size=0x8000";

}  // namespace caseprof::arch
