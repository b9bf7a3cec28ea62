#pragma once

#include <csignal>
#include <cstdint>

namespace caseprof::arch {

// What rt_sigaction takes, which is not libc's struct sigaction.
struct KernelSignalAction {
  void (*handler)(int, siginfo_t*, void*);
  unsigned long flags;
  void (*restorer)();
  std::uint64_t mask;
};

constexpr std::uint64_t signal_bit(int number) {
  return std::uint64_t{1} << (static_cast<unsigned>(number) - 1) % 64;
}

}  // namespace caseprof::arch
