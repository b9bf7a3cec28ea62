#include "runner/session/spent.hpp"

#include <algorithm>

#include "os/process_state.hpp"

namespace caseprof::runner::session {

Spent::Spent(const wire::Cut& cut, std::span<const pid_t> others)
    : lane_(cut.own), process_(cut.own), main_thread_ns_(cut.thread_cpu_ns), waiting_ns_(cut.waiting_cpu_ns) {
  for (const auto field : {&wire::Usage::cpu_ns, &wire::Usage::system_ns, &wire::Usage::minor_faults,
                           &wire::Usage::major_faults, &wire::Usage::context_switches})
    lane_.*field += cut.children.*field;
  add_living(others);
}

Spent::Spent(const os::Usage& usage)
    : lane_{usage.cpu().count(),       1,
            usage.system.count(),      usage.events.minor_faults,
            usage.events.major_faults, usage.events.context_switches},
      process_(),
      main_thread_ns_(-1) {}

std::optional<Spent> Spent::at_death_of(pid_t pid) {
  Spent spent{os::Usage()};
  spent.add_living(std::array{pid});
  return spent.lane_.cpu_ns > 0 ? std::optional(spent) : std::nullopt;
}

void Spent::add_living(std::span<const pid_t> processes) {
  for (const pid_t pid : processes) {
    const auto state = os::process_state(pid);
    if (!state) continue;
    lane_.cpu_ns += state->cpu_ns + state->reaped_cpu_ns;
    lane_.system_ns += state->system_ns + state->reaped_system_ns;
    lane_.has_events = 0;
  }
}

void Spent::leave_out(const profilers::Charge& charge) {
  if (!charge.cpu_ns) return;
  lane_.cpu_ns -= *charge.cpu_ns;
  lane_.system_ns -= charge.system_ns;
  lane_.has_events = 0;
}

profilers::Charge Spent::since(const Spent& earlier, Reach reach) const {
  profilers::Charge charge;
  if (reach == Reach::main_thread) {
    if (main_thread_ns_ >= earlier.main_thread_ns_)
      charge.cpu_ns = std::max<std::int64_t>(main_thread_ns_ - earlier.main_thread_ns_ - waiting_ns_, 0);
    return charge;
  }
  // A daemon takes its time with it when it leaves the tree.
  const bool goes_by_lane =
      reach == Reach::lane && (process_.cpu_ns < 0 || lane_.cpu_ns - earlier.lane_.cpu_ns >=
                                                          process_.cpu_ns - earlier.process_.cpu_ns);
  const wire::Usage& now = goes_by_lane ? lane_ : process_;
  const wire::Usage& then = goes_by_lane ? earlier.lane_ : earlier.process_;
  if (now.cpu_ns < then.cpu_ns) return charge;
  charge.cpu_ns = std::max<std::int64_t>(now.cpu_ns - then.cpu_ns - waiting_ns_, 0);
  charge.system_ns =
      std::clamp<std::int64_t>(now.system_ns - then.system_ns - waiting_ns_, 0, *charge.cpu_ns);
  if (now.has_events != 0 && then.has_events != 0)
    charge.events = {now.minor_faults - then.minor_faults, now.major_faults - then.major_faults,
                     now.context_switches - then.context_switches};
  return charge;
}

}  // namespace caseprof::runner::session
