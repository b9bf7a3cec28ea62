#include "record/workspace.hpp"

#include "record/perf/ring_set.hpp"

namespace caseprof::record {

Workspace::Workspace(int frequency_hz) : frequency_hz_(frequency_hz) {}

Workspace::~Workspace() = default;

perf::RingSet& Workspace::rings() {
  const std::lock_guard lock(mutex_);
  if (rings_) return *rings_;
  static const bool is_fatal = perf::is_opening_fatal();
  if (is_fatal) throw perf::open_error(EPERM);
  rings_ = std::make_unique<perf::RingSet>(frequency_hz_);
  return *rings_;
}

}  // namespace caseprof::record
