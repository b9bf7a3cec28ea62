#include "record/probe/probe_stacks.hpp"

namespace caseprof::record {

ProbeStacks::ProbeStacks(Recording& recording) : recording_(recording), probes_(recording.source<Probes>()) {
  recording.source<python::Interpreters>();
  probes_.add(*this);
}

std::optional<std::string> ProbeStacks::on_request(ProbedProcess& process, ProbeRequest request) {
  if (request.kind == wire::RequestKind::find_rule) of(process).find_rule(request.payload);
  // Stacks already sent are read with the mappings that they were taken under.
  if (request.kind == wire::RequestKind::unloading || request.kind == wire::RequestKind::unloaded)
    probes_.catch_up(process);
  if (request.kind == wire::RequestKind::unloaded) {
    of(process).code().refresh();
    of(process).forget_unloaded();
  }
  return std::nullopt;
}

}  // namespace caseprof::record
