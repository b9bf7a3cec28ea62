#pragma once

namespace caseprof::probe {

// glibc keeps this signal for itself, to make all threads change their user id. So through libc a program
// can neither block it, handle it, reset it nor wait for it, and nothing of that needs a hook.
inline constexpr int timer_signal = 33;

// Installs the handler that takes samples, in front of glibc's. glibc installs its own when it starts its
// first thread, so this is called again before and after that. Not for several threads at once.
void install_timer_handler();

}  // namespace caseprof::probe
