#include "probe/stand_down.hpp"

#include <algorithm>
#include <cerrno>

#include "probe/calls/call_hooks.hpp"
#include "probe/guards/host.hpp"
#include "probe/link.hpp"
#include "probe/system_call.hpp"
#include "probe/thread_timers.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::probe {
namespace {

using wire::StandDownNote;

// Without any other call, the probe only loses what it reports as lost.
constexpr long calls_of_link[] = {SYS_futex, SYS_gettid, SYS_getpid, SYS_clock_gettime};
constexpr long calls_of_timer[] = {SYS_timer_create,  SYS_timer_settime, SYS_timer_delete,
                                   SYS_rt_sigaction,  SYS_rt_sigreturn,  SYS_rt_sigprocmask,
                                   SYS_rt_sigpending, SYS_msync,         SYS_tgkill};

}  // namespace

void report_stand_down(wire::Hazard hazard, StandDownNote::Extent extent, std::string_view program) {
  wire::Hub* const hub = nearest_hub();
  // An earlier note speaks for all that this process starts.
  if (hub == nullptr || has_stood_down.load()) return;
  // If all are taken, the recorder has enough to say that the profile is not whole.
  for (StandDownNote& note : hub->stand_downs) {
    std::uint32_t vacant = StandDownNote::vacant;
    if (!note.state.compare_exchange_strong(vacant, StandDownNote::filling)) continue;
    note.hazard = hazard;
    note.extent = extent;
    note.pid = link_state.pid;
    note.time_ns = kernel_time_ns();
    if (program.empty()) program = program_invocation_short_name;
    *std::copy_n(program.data(), std::min(program.size(), sizeof note.program - 1), note.program) = '\0';
    return note.state.store(StandDownNote::written);
  }
}

void stand_down(wire::Hazard hazard) {
  report_stand_down(hazard, StandDownNote::everything);
  if (const auto finish = before_standing_down.exchange(nullptr)) finish();
  has_stood_down.store(true);
  forbid_timers(hazard);
  leave_recorder();
  // Finding no recorder, this ends the thread's counting while it may still read a clock.
  const CallTimePause pause;
}

std::string_view host::library_name() { return "libcaseprof.so"; }

bool host::borrows_memory() {
  const long pid = link_state.pid != 0 ? system_call(SYS_getpid) : 0;
  return pid > 0 && pid != link_state.pid;
}

void host::restrict_to(bool (*allows)(long number)) {
  if (!std::ranges::all_of(calls_of_link, allows)) return stand_down(wire::Hazard::seccomp);
  if (!std::ranges::all_of(calls_of_timer, allows)) forbid_timers(wire::Hazard::seccomp);
}

void host::give_up_cycle_counter() { stand_down(wire::Hazard::no_cycle_counter); }

void host::report_left_out(wire::Hazard hazard, std::string_view program) {
  report_stand_down(hazard, StandDownNote::everything, program);
}

}  // namespace caseprof::probe
