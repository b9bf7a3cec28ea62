#pragma once

#include <tsl/robin_map.h>

#include <optional>
#include <string>
#include <vector>

#include "record/trace/buffers.hpp"

namespace caseprof::record::trace {

// The names of threads, by the kernel's ids, and whether their events are wanted. The kernel follows either
// everything that a thread starts or nothing, so the finer choice is made here.
class TracedThreads {
 public:
  struct Thread {
    std::string name;
    bool is_wanted = true;
    bool with_new_threads = true;
    bool with_children = true;
  };

  // What `learn` needs to see.
  std::vector<EventName> events() const { return {birth_, renaming_}; }
  void add(pid_t id, Thread thread) { threads_[id] = std::move(thread); }
  void learn(const Event& event);
  // Nothing is wanted until this thread executes its program.
  void hold(pid_t id) { held_ = id; }
  // For when the event of that exec may have been missed.
  void release_held() { held_.reset(); }

  // An unknown thread is wanted: the kernel lets its events through when it wakes or yields to one of ours.
  bool is_wanted(pid_t id) const;
  std::optional<std::string> name_of(pid_t id) const;

 private:
  tsl::robin_map<pid_t, Thread> threads_;
  std::optional<pid_t> held_;
  EventName birth_{"task", "task_newtask"};
  EventId birth_id_ = id_of(birth_);
  Field born_ = field_of(birth_, "pid");
  Field first_name_ = field_of(birth_, "comm");
  Field clone_flags_ = field_of(birth_, "clone_flags");
  EventName renaming_{"task", "task_rename"};
  EventId renaming_id_ = id_of(renaming_);
  Field renamed_ = find_field(renaming_, "pid").value_or(thread_field);  // some kernels leave it out
  Field new_name_ = field_of(renaming_, "newcomm");
};

}  // namespace caseprof::record::trace
