#include "probe/tracing.hpp"

#include <sys/ptrace.h>

#include "probe/guards/exec_hooks.hpp"
#include "probe/guards/host.hpp"
#include "probe/guards/next_calls.hpp"
#include "probe/stand_down.hpp"
#include "probe/system_call.hpp"

namespace caseprof::probe {
namespace {

// How the tracer last let a thread go on.
struct Resumption {
  std::atomic<pid_t> tid;
  std::atomic<int> request;
};
constinit Resumption resumptions[1024]{};

Resumption& resumption_of(pid_t tid) {
  return resumptions[static_cast<unsigned>(tid) % std::size(resumptions)];
}

bool resumes(int request) {
  // PTRACE_SYSEMU to PTRACE_SINGLEBLOCK, which not every CPU or glibc names.
  constexpr int first_of_cpu = 31;
  constexpr int last_of_cpu = 33;
  return request == PTRACE_CONT || request == PTRACE_SYSCALL || request == PTRACE_SINGLESTEP ||
         (request >= first_of_cpu && request <= last_of_cpu);
}

[[gnu::noinline]] pid_t wait4_as_tracer(pid_t pid, int* status, int options, void* usage) {
  return wait_as_tracer(status,
                        [=](int* found) { return call_next(Wrapper::wait4, pid, found, options, usage); });
}

}  // namespace

void before_ptrace(int request, pid_t tid) {
  if (request == PTRACE_TRACEME) {
    keep_out_of_new_programs(wire::Hazard::traced);
    if (!host::borrows_memory()) stand_down(wire::Hazard::traced);
    return;
  }
  is_tracer.store(true);
  if (!resumes(request) && request != PTRACE_SEIZE) return;
  resumption_of(tid).request.store(request == PTRACE_SEIZE ? PTRACE_CONT : request);
  resumption_of(tid).tid.store(tid);
}

bool resume_after_timer_signal(pid_t tid) {
  siginfo_t signal{};
  if (system_call(SYS_ptrace, PTRACE_GETSIGINFO, tid, 0, &signal) != 0 || !is_sampling_signal(signal))
    return false;
  report_stand_down(wire::Hazard::traces_another, wire::StandDownNote::timer_only);
  const Resumption& last = resumption_of(tid);
  const int request = last.tid.load() == tid ? last.request.load() : PTRACE_CONT;
  // A tracer that follows system calls or instructions would see the handler run, so the signal is dropped.
  signal.si_value.sival_int = stop_timer_value;
  const bool delivers = request == PTRACE_CONT && signal.si_code == SI_TIMER &&
                        system_call(SYS_ptrace, PTRACE_SETSIGINFO, tid, 0, &signal) == 0;
  return system_call(SYS_ptrace, request, tid, 0, delivers ? timer_signal : 0) == 0;
}

// Under other names, as libc's headers declare these with their own types and attributes.
#pragma GCC visibility push(default)
long hooked_ptrace(int request, pid_t tid, void* address, void* data) asm("ptrace");
pid_t hooked_wait(int* status) asm("wait");
pid_t hooked_waitpid(pid_t pid, int* status, int options) asm("waitpid");
pid_t hooked_wait3(int* status, int options, void* usage) asm("wait3");
pid_t hooked_wait4(pid_t pid, int* status, int options, void* usage) asm("wait4");
int hooked_waitid(int kind, id_t id, siginfo_t* found, int options) asm("waitid");
#pragma GCC visibility pop

long hooked_ptrace(int request, pid_t tid, void* address, void* data) {
  before_ptrace(request, tid);
  return reinterpret_cast<long (*)(int, ...)>(find_wrapper(Wrapper::ptrace))(request, tid, address, data);
}

pid_t hooked_wait(int* status) {
  return is_tracer.load() ? wait4_as_tracer(-1, status, 0, nullptr) : call_next(Wrapper::wait, status);
}

pid_t hooked_waitpid(pid_t pid, int* status, int options) {
  if (is_tracer.load()) return wait4_as_tracer(pid, status, options, nullptr);
  return call_next(Wrapper::waitpid, pid, status, options);
}

pid_t hooked_wait3(int* status, int options, void* usage) {
  if (is_tracer.load()) return wait4_as_tracer(-1, status, options, usage);
  return call_next(Wrapper::wait3, status, options, usage);
}

pid_t hooked_wait4(pid_t pid, int* status, int options, void* usage) {
  if (is_tracer.load()) return wait4_as_tracer(pid, status, options, usage);
  return call_next(Wrapper::wait4, pid, status, options, usage);
}

int hooked_waitid(int kind, id_t id, siginfo_t* found, int options) {
  if (!is_tracer.load() || found == nullptr) return call_next(Wrapper::waitid, kind, id, found, options);
  for (;;) {
    const int result = call_next(Wrapper::waitid, kind, id, found, options);
    if (result != 0 || found->si_code != CLD_TRAPPED || found->si_status != timer_signal ||
        !resume_after_timer_signal(found->si_pid)) {
      return result;
    }
  }
}

}  // namespace caseprof::probe
