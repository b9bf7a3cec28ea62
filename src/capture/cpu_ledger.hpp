#pragma once

#include <sys/types.h>

#include <cstdint>
#include <list>
#include <unordered_map>
#include <vector>

#include "os/process_state.hpp"
#include "record/recording.hpp"

namespace caseprof::capture {

// The CPU time of processes that are not caseprof's children, from their clocks. A process that has gone
// counts as it was last read; the rest of it, and a child that was never seen, shows in the total that the
// kernel keeps of its parent's children.
class CpuLedger {
 public:
  struct Time {
    std::int64_t cpu_ns = 0;
    std::int64_t system_ns = 0;
  };

  // Counts from now.
  explicit CpuLedger(const std::vector<record::Target>& targets);

  void update();
  // For a descendant that may have been orphaned before an update could find it.
  void notice(pid_t pid);

  // As of the last update.
  Time total() const;
  bool has_lost_members() const { return has_lost_members_; }
  // The largest resident size that was read of any one process.
  std::int64_t peak_memory_bytes() const { return peak_memory_bytes_; }

 private:
  struct Member {
    pid_t pid = 0;
    bool with_children = false;
    os::ProcessState first;  // zero for one that started later
    os::ProcessState last;
    Time known_children;  // the whole lives of its children that were members

    Time unknown_children() const;
    Time used() const;
  };

  void add(pid_t pid, bool with_children);
  void find_children();

  std::list<Member> members_;  // parents first, so that a child being reaped is not read in both places
  std::unordered_map<pid_t, Member*> by_pid_;
  Time of_gone_;
  bool has_lost_members_ = false;
  std::int64_t peak_memory_bytes_ = 0;
};

}  // namespace caseprof::capture
