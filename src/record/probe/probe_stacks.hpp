#pragma once

#include <map>

#include "record/probe/probes.hpp"
#include "record/probe/site_table.hpp"

namespace caseprof::record {

// Keeps each probed process's code and sites up to date, for every source whose events carry stacks.
class ProbeStacks : public Source, private ProbeListener {
 public:
  explicit ProbeStacks(Recording& recording);

  // Valid until the process has gone.
  SiteTable& of(ProbedProcess& process) {
    return tables_.try_emplace(&process, recording_, process).first->second;
  }

 private:
  void on_gone(ProbedProcess& process) override { tables_.erase(&process); }
  std::optional<std::string> on_request(ProbedProcess& process, ProbeRequest request) override;

  Recording& recording_;
  Probes& probes_;
  std::map<const ProbedProcess*, SiteTable> tables_;
};

}  // namespace caseprof::record
