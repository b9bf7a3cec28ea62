#pragma once

#include <sys/types.h>
#include <sys/wait.h>

#include <atomic>

#include "probe/timer_signal.hpp"

// Keeps the timer's signal from a tracer. A process that asks to be traced stands down first. One that is
// attached to has no warning, so its tracer's waits deal with the signal and do not report it.
namespace caseprof::probe {

inline constinit std::atomic<bool> is_tracer{false};

void before_ptrace(int request, pid_t tid);

// For a thread that has stopped at that signal. Lets it go on if the timer raised it, and says whether it
// did.
bool resume_after_timer_signal(pid_t tid);

// `wait` is given the place for the status.
template <typename Wait>
pid_t wait_as_tracer(int* status, Wait wait) {
  for (;;) {
    int found = 0;
    const pid_t tid = wait(&found);
    if (tid <= 0) return tid;
    if (found == W_STOPCODE(timer_signal) && resume_after_timer_signal(tid)) continue;
    if (status != nullptr) *status = found;
    return tid;
  }
}

}  // namespace caseprof::probe
