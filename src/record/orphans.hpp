#pragma once

#include <sys/types.h>

#include <vector>

#include "record/blocked/task_files.hpp"

namespace caseprof::record {

// The descendants of a case that have lost their parent, and whom its keeper has adopted.
class Orphans {
 public:
  // Does nothing unless a keeper started it.
  void watch(pid_t target);
  // Quick, but empty on a kernel without CONFIG_PROC_CHILDREN.
  std::vector<pid_t> listed();
  // With their own descendants, by reading every process of the machine.
  std::vector<pid_t> searched() const;

 private:
  struct Family {
    TaskFiles keeper;
    pid_t target = 0;

    void add_orphans(std::vector<pid_t> children, std::vector<pid_t>& found) const;
  };

  std::vector<Family> families_;
};

}  // namespace caseprof::record
