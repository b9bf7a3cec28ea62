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
    Thread& thread = threads_[static_cast<pid_t>(renamed_.number(event.bytes))];
    thread.name = new_name_.text(event.bytes);
    thread.is_held = false;  // an exec renames
  }
}

void TracedThreads::release_held() {
  for (auto entry = threads_.begin(); entry != threads_.end(); ++entry) entry.value().is_held = false;
}

bool TracedThreads::is_wanted(pid_t id) const {
  const auto found = threads_.find(id);
  return found == threads_.end() || (found->second.is_wanted && !found->second.is_held);
}

std::optional<std::string> TracedThreads::name_of(pid_t id) const {
  const auto found = threads_.find(id);
  return found == threads_.end() ? std::nullopt : std::optional(found->second.name);
}

}  // namespace caseprof::record::trace
