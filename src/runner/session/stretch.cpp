#include "runner/session/stretch.hpp"

namespace caseprof::runner::session {

pid_t LaneOwners::owner_of(pid_t pid) const {
  // Ids that are used again could form a cycle.
  constexpr int most_generations = 256;
  for (int step = 0; !inner_.empty() && pid > 1 && step < most_generations;
       ++step, pid = lineage_.parent_of(pid)) {
    if (inner_.contains(pid)) return pid;
  }
  return outermost;
}

bool Stretch::covers_process(pid_t pid) const {
  if (pid == place_.process) return true;
  return (place_.reach == Reach::lane || place_.process == 0) && owners_.owner_of(pid) == place_.lane;
}

void StretchSum::add(std::unique_ptr<Stretch> stretch, const profilers::Charge& charge) {
  stretch->capture().stop(charge);
  if (sum) {
    sum->capture().absorb(stretch->capture());
  } else {
    sum = std::move(stretch);
  }
  wall_ns += charge.wall_ns;
  cpu_ns += charge.cpu_ns.value_or(0);
  system_ns += charge.system_ns;
}

void StretchSum::add_times_to(results::CaseRecord& record) const {
  record.wall_ns += wall_ns;
  record.user_ns += cpu_ns - system_ns;
  record.system_ns += system_ns;
}

}  // namespace caseprof::runner::session
