#pragma once

#include <map>
#include <vector>

#include "record/locks/lock_ledger.hpp"
#include "record/probe/probe_stacks.hpp"
#include "record/window.hpp"

namespace caseprof::record {

class LockListener {
 public:
  virtual ~LockListener() = default;

  virtual void on_wait(const ProbedProcess& process, const LockWait& wait) = 0;
  // After its unfinished waits: the process has gone, or the listener has stopped.
  virtual void on_process_end(const ProbedProcess& process, std::vector<Deadlock> deadlocks) = 0;
};

// The probes' lock events. A process's hooks are on while a listener's window covers it.
class Locks : public Source, private ProbeListener {
 public:
  explicit Locks(Recording& recording);

  void subscribe(LockListener& listener, const Window& window);
  void unsubscribe(LockListener& listener);

 private:
  struct Subscription {
    LockListener* listener = nullptr;
    const Window* window = nullptr;
  };
  struct Watched {
    std::vector<LockListener*> listeners;
    std::optional<LockLedger> ledger;  // while there are any
  };

  void on_joined(ProbedProcess& process) override;
  void on_gone(ProbedProcess& process) override;
  void on_event(ProbedProcess& process, wire::EventKind kind, Payload payload) override;
  void connect(ProbedProcess& process, const Subscription& subscription);
  void disconnect(ProbedProcess& process, LockListener& listener);
  std::optional<CodeAddress> variable_at(ProbedProcess& process, std::uint64_t address);
  CallPath with_taker(CallPath releasing, CodeAddress taker);

  Recording& recording_;
  ProbeStacks& stacks_;
  std::vector<Subscription> subscriptions_;
  std::map<ProbedProcess*, Watched> watched_;
  std::uint32_t starts_ = 0;  // of all processes, as a forked one remembers its parent's locks
  std::vector<std::uint64_t> held_;
  std::map<std::tuple<CallPath, ModuleId, std::uint64_t>, CallPath> with_takers_;
};

}  // namespace caseprof::record
