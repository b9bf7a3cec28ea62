#include "record/workspace.hpp"

#include "os/machine.hpp"
#include "record/perf/ring_set.hpp"

namespace caseprof::record {

Workspace::Workspace(int frequency_hz, Targets targets) : frequency_hz_(frequency_hz), targets_(targets) {}

Workspace::~Workspace() = default;

perf::RingSet& Workspace::rings() {
  const std::lock_guard lock(mutex_);
  if (rings_) return *rings_;
  static const bool is_fatal = perf::is_opening_fatal();
  if (is_fatal) throw perf::open_error(EPERM);
  rings_ = std::make_unique<perf::RingSet>(
      frequency_hz_, targets_ == Targets::children ? os::reachable_cpus() : os::known_cpus());
  return *rings_;
}

std::string Workspace::perf_refusal() {
  const std::lock_guard lock(mutex_);
  return perf_refusal_;
}

void Workspace::note_perf_refusal(std::string refusal) {
  const std::lock_guard lock(mutex_);
  perf_refusal_ = std::move(refusal);
}

}  // namespace caseprof::record
