#pragma once

#include "wire/stand_down.hpp"

// One CPU-time timer per thread. Such a timer fires only while its thread runs, and the kernel raises the
// signal on the way back to user space, so no system call is ever cut short. Leaves errno alone.
namespace caseprof::probe {

// Starts, restarts or stops the timers of all threads, as the recorder now wants them.
void update_timers();

// Stops them for good, in forked children too. The recorder is told if it wants them, now or later.
void forbid_timers(wire::Hazard hazard);

bool are_timers_running();
// For a new thread, before its own code.
void time_this_thread();
// For a thread that starts another.
enum class ThreadCreation : bool { coming, done };
void keep_timer_handler(ThreadCreation moment);

}  // namespace caseprof::probe
