#pragma once

#include <string>
#include <vector>

#include "record/probe/unprobed_processes.hpp"

namespace caseprof::profilers {

// What a profiler that relies on the probe has missed, from its start on.
class ProbeGaps {
 public:
  explicit ProbeGaps(record::Recording& recording)
      : recording_(recording), probes_(recording.source<record::Probes>()) {}

  // As is that of a section, which therefore has the library.
  bool is_process_running() const { return !probes_.processes().empty(); }
  // Puts the probe into the processes yet to be started, and watches for those that escape it.
  void preload();
  void start() { earlier_problems_ = probes_.problems().size(); }

  std::vector<std::string> problems() const;
  std::vector<record::UnprobedProcesses::Process> unprobed() const;

 private:
  record::Recording& recording_;
  record::Probes& probes_;
  record::UnprobedProcesses* unprobed_ = nullptr;
  std::size_t earlier_problems_ = 0;
};

}  // namespace caseprof::profilers
