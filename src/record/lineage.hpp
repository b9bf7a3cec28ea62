#pragma once

#include <sys/types.h>

#include <unordered_map>

#include "os/proc.hpp"

namespace caseprof::record {

// Which process started which. A short one may be gone by the time that its events are handled.
class Lineage {
 public:
  // Until then, nothing is remembered.
  void begin() { is_kept_ = true; }
  void note(pid_t pid, pid_t parent) {
    if (is_kept_ && pid != parent) parents_[pid] = parent;
  }
  void look_at(pid_t pid) {
    if (is_kept_) note(pid, os::parent_of(pid));
  }
  // Zero if it is not known.
  pid_t parent_of(pid_t pid) {
    if (!parents_.contains(pid)) look_at(pid);
    return parents_[pid];
  }

 private:
  bool is_kept_ = false;
  std::unordered_map<pid_t, pid_t> parents_;
};

}  // namespace caseprof::record
