#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "record/orphans.hpp"
#include "record/probe/probes.hpp"

namespace caseprof::record {

// Notices processes that run without the probe although it was preloaded. It looks now and then, so one that
// lives for a few milliseconds can escape it.
class UnprobedProcesses : public Source, private ProbeListener {
 public:
  struct Process {
    pid_t pid = 0;
    std::string name;
    bool is_static = false;

    // Why, and what to do; it follows the name.
    std::string reason() const;
  };

  explicit UnprobedProcesses(Recording& recording);

  std::vector<Process> found() const;

  void prepare(os::Command& command) override;
  void follow(const Target& target) override;
  void pump() override;
  void release() override { orphans_ = {}; }

 private:
  void on_joined(ProbedProcess& process) override;
  void on_gone(ProbedProcess& process) override { probed_.erase(process.pid()); }
  void look_at(pid_t pid);

  Recording& recording_;
  std::optional<Process> command_;
  Orphans orphans_;
  std::set<pid_t> probed_;
  std::map<pid_t, Process> found_;
  std::int64_t next_look_ns_ = 0;
};

}  // namespace caseprof::record
