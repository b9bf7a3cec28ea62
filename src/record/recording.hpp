#pragma once

#include <poll.h>
#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "os/command.hpp"
#include "profile/profile.hpp"
#include "record/call_tree.hpp"
#include "record/lineage.hpp"
#include "record/workspace.hpp"
#include "unwind/unwind.hpp"

namespace caseprof::record {

// A process to record, with the threads and children that it has or will have.
struct Target {
  pid_t pid = 0;
  bool is_held = false;  // has one thread, and is recorded from its next exec on
  bool with_children = true;
};

// The target and, if it includes them, its descendants now alive.
std::vector<pid_t> processes_of(const Target& target);

// One kind of event, from the kernel or from the tested process, shared by every profiler that wants it.
class Source {
 public:
  virtual ~Source() = default;

  // May change how a target is going to be started.
  virtual void prepare(os::Command& /*command*/) {}
  virtual void follow(const Target& /*target*/) {}
  // Those that become readable when a pump should not wait for its turn.
  virtual void add_descriptors(std::vector<int>& /*descriptors*/) const {}
  // Hands its listeners everything that has happened so far.
  virtual void pump() {}
  // Lets go of all targets, after a last pump.
  virtual void release() {}
};

// The events of some processes. Used by one thread at a time.
class Recording {
 public:
  Recording(Workspace& workspace, unwind::RuleCache& rules);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  // The recording's one source of that type. It is made on first use, and joins the targets already followed.
  template <typename Kind>
  Kind& source() {
    for (const auto& known : sources_) {
      if (auto* found = dynamic_cast<Kind*>(known.get())) return *found;
    }
    return static_cast<Kind&>(add(std::make_unique<Kind>(*this)));
  }

  void prepare(os::Command& command);
  void follow(const Target& target);
  // The targets followed, none of them held any more.
  const std::vector<Target>& targets() const { return targets_; }

  // Handles events until one of the descriptors is readable, and returns it; or nothing at the deadline.
  std::optional<int> pump_until(std::span<const int> descriptors, std::optional<std::int64_t> deadline_ns);
  // Handles events while the condition holds and none of the descriptors is readable.
  void pump_while(const std::function<bool()>& condition, std::span<const int> descriptors);
  void pump();
  // Leaves the kernel's later events to another pump.
  void pump_to(std::int64_t time_ns);
  // The time up to which this pump goes. It is fixed before any source is read, so that none runs ahead.
  std::int64_t horizon_ns() const { return horizon_ns_; }
  // While nothing is being profiled, pump_until need hardly wake.
  void set_idle(bool is_idle) { is_idle_ = is_idle; }
  // Handles the last events and lets go of the targets. Others may be followed afterwards.
  void release();

  Workspace& workspace() { return workspace_; }
  CallTree& tree() { return tree_; }
  Lineage& lineage() { return lineage_; }
  // Only for use while events are being handled: the cache belongs to the thread that pumps.
  unwind::RuleCache& rules() { return rules_; }
  profile::Interner<profile::ThreadId, profile::Thread>& threads() { return threads_; }

 private:
  std::optional<int> wait(std::span<const int> descriptors, std::int64_t longest_ns);
  Source& add(std::unique_ptr<Source> source);

  Workspace& workspace_;
  unwind::RuleCache& rules_;
  CallTree tree_;
  Lineage lineage_;
  profile::Interner<profile::ThreadId, profile::Thread> threads_;
  std::vector<Target> targets_;
  bool is_idle_ = false;
  std::int64_t horizon_ns_ = 0;
  std::int64_t next_naming_ns_;
  std::vector<std::unique_ptr<Source>> sources_;  // each after those that it uses
};

}  // namespace caseprof::record
