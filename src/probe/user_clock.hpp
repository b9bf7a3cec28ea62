#pragma once

#include <sys/types.h>

#include <cstdint>

// A perf event that signals a thread after each period of its CPU time, more finely than a timer can. It
// passes over the periods that end in the kernel, where its signal would cut a system call short.
namespace caseprof::probe {

// The mapping that keeps the event, in place of a descriptor; zero on failure. Neither a forked child nor the
// next program has it.
long start_user_clock(pid_t tid, std::int64_t period_ns);
void stop_user_clock(long mapping);

std::int64_t thread_cpu_ns();
// The calling thread's time in the kernel, as the ticks have found it.
std::int64_t kernel_ticks_ns();

}  // namespace caseprof::probe
