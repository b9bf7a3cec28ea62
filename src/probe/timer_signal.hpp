#pragma once

#include <atomic>
#include <csignal>

#include "arch/arch.hpp"

namespace caseprof::probe {

// glibc keeps this signal for itself, to make all threads change their user id. So through libc a program
// can neither block it, handle it, reset it nor wait for it.
inline constexpr int timer_signal = 33;

// Whether it is from a timer or a user clock, and not from glibc.
inline bool is_sampling_signal(const siginfo_t& signal) {
  return signal.si_code == SI_TIMER || signal.si_code == POLL_IN;
}

// Installs the handler that takes samples, in front of glibc's. glibc installs its own when it starts its
// first thread, so this is called again before and after that. Not for several threads at once.
void install_timer_handler();

// Does what a raw rt_sigaction of that signal asks, but behind the handler. False if that is not installed.
bool change_action_behind_timer(const arch::KernelSignalAction* wanted, arch::KernelSignalAction* previous);

// Set by the handler when it finds that a system call has just returned EINTR.
inline constinit thread_local std::atomic<bool> timer_followed_interruption{false};

// A tracer puts this in the signal's value to have the thread stop its timer.
inline constexpr int stop_timer_value = 0x5709;
// That of a timer beside a user clock, which only samples the time in the kernel.
inline constexpr int kernel_timer_value = 0x5710;

// Each thread's time in the kernel counts from its next signal on, or from now for the calling one.
void restart_kernel_time();
void begin_kernel_time();

}  // namespace caseprof::probe
