#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "os/descriptor.hpp"
#include "record/recording.hpp"

namespace caseprof::capture {

// Which of the running processes that the user named can be profiled.
struct AttachTargets {
  struct Process {
    pid_t pid = 0;
    std::string name;
    std::string program;
    os::Descriptor ending;  // readable once it has ended
  };

  std::vector<Process> processes;     // each once, in the order given
  std::vector<record::Target> roots;  // those that no other one includes
  std::vector<std::string> refusals;  // a sentence for each process that is left out
};

// Perf events must be known to work, so that a refusal can be put down to the process.
AttachTargets choose_attach_targets(const std::vector<pid_t>& pids, bool with_children);

}  // namespace caseprof::capture
