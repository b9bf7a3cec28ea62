#include "profilers/probe_gaps.hpp"

#include <algorithm>

namespace caseprof::profilers {

void ProbeGaps::preload() {
  if (is_process_running()) return;
  probes_.preload();
  unprobed_ = &recording_.source<record::UnprobedProcesses>();
}

std::vector<std::string> ProbeGaps::problems() const {
  const std::vector<std::string> all = probes_.problems();
  return {all.begin() + static_cast<std::ptrdiff_t>(std::min(earlier_problems_, all.size())), all.end()};
}

std::vector<record::UnprobedProcesses::Process> ProbeGaps::unprobed() const {
  if (unprobed_ == nullptr) return {};
  return unprobed_->found();
}

}  // namespace caseprof::profilers
