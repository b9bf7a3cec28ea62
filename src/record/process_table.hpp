#pragma once

#include <sys/types.h>

#include <string>
#include <unordered_map>

#include "profile/profile.hpp"
#include "record/address_space.hpp"

namespace caseprof::record {

// The live processes of a recording, as of the event being handled.
class ProcessTable {
 public:
  struct Process {
    AddressSpace code;
    std::string name;
    std::unordered_map<pid_t, std::string> thread_names;  // empty until one is needed
    bool is_executing = false;  // inside execve, where the user registers are still the old program's
  };

  explicit ProcessTable(CallTree& tree) : tree_(tree) {}

  // One whose start was not seen is read from /proc.
  Process& operator[](pid_t pid);
  profile::Thread thread(pid_t pid, pid_t tid);

  void forked(pid_t parent_pid, pid_t parent_tid, pid_t pid, pid_t tid);
  void executed(pid_t pid, std::string name);
  void renamed(pid_t pid, pid_t tid, std::string name);
  void exited(pid_t pid, pid_t tid);
  // For when events were missed: /proc is then the better guide.
  void reread();
  void clear() { processes_.clear(); }

 private:
  void read(pid_t pid, Process& process);

  CallTree& tree_;
  std::unordered_map<pid_t, Process> processes_;
};

}  // namespace caseprof::record
