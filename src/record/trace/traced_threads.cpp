#include "record/trace/traced_threads.hpp"

#include <sched.h>

namespace caseprof::record::trace {

void TracedThreads::learn(const Event& event) {
  if (event.id == birth_id_) {
    const auto parent = threads_.find(event.thread);
    Thread born = parent == threads_.end() ? Thread{} : parent->second;
    const bool is_thread = (clone_flags_.number(event.bytes) & CLONE_THREAD) != 0;
    born.is_wanted = born.is_wanted && (is_thread ? born.with_new_threads : born.with_children);
    born.name = first_name_.text(event.bytes);
    add(static_cast<pid_t>(born_.number(event.bytes)), std::move(born));
  } else if (event.id == renaming_id_) {
    const auto id = static_cast<pid_t>(renamed_.number(event.bytes));
    threads_[id].name = new_name_.text(event.bytes);
    if (held_ == id) held_.reset();  // an exec renames
  }
}

bool TracedThreads::is_wanted(pid_t id) const {
  if (held_) return false;
  const auto found = threads_.find(id);
  return found == threads_.end() || found->second.is_wanted;
}

std::optional<std::string> TracedThreads::name_of(pid_t id) const {
  const auto found = threads_.find(id);
  return found == threads_.end() ? std::nullopt : std::optional(found->second.name);
}

}  // namespace caseprof::record::trace
