#include "os/ignored_signals.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

namespace caseprof::os {
namespace {

constexpr int last_signal = 64;

// The kernel is asked directly because glibc refuses signals 32 and 33, which its posix_spawn leaves ignored.
struct KernelAction {
  sighandler_t handler = SIG_DFL;
  std::uint64_t flags = 0;
  void* restorer = nullptr;
  std::uint64_t mask = 0;
};

constexpr std::uint64_t signal_bit(int signal) { return std::uint64_t{1} << (signal - 1); }

std::uint64_t ignored_now() noexcept {
  std::uint64_t ignored = 0;
  for (int signal = 1; signal <= last_signal; ++signal) {
    KernelAction action;
    ::syscall(SYS_rt_sigaction, signal, nullptr, &action, sizeof action.mask);
    if (action.handler == SIG_IGN) ignored |= signal_bit(signal);
  }
  return ignored;
}

const std::uint64_t ignored_before_main = ignored_now();

}  // namespace

std::uint64_t signals_ignored_at_start() { return ignored_before_main; }

void ignore_only(std::uint64_t signals) {
  for (int signal = 1; signal <= last_signal; ++signal) {
    const KernelAction action{(signals & signal_bit(signal)) != 0 ? SIG_IGN : SIG_DFL};
    ::syscall(SYS_rt_sigaction, signal, &action, nullptr, sizeof action.mask);
  }
}

}  // namespace caseprof::os
