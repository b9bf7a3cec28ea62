#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "record/probe/probe_stacks.hpp"
#include "record/window.hpp"

namespace caseprof::record {

// A listener that keeps a block, unless that is exact, holds one count of it in the process's
// wire::BlockFilter, and removes that count when it lets go.
class AllocationListener {
 public:
  virtual ~AllocationListener() = default;

  // The events of a process come between these two.
  virtual void on_process_begin(ProbedProcess& process) = 0;
  virtual void on_process_end(ProbedProcess& process, bool has_gone) = 0;
  // Each returns whether the listener has taken such a count.
  virtual bool on_allocation(ProbedProcess& process, const wire::Allocation& allocation,
                             ProbedStack stack) = 0;
  virtual bool on_release(ProbedProcess& process, const wire::Release& release) = 0;
};

// The probes' allocation events. A process's hooks are on while a listener's window covers it.
class Allocations : public Source, private ProbeListener {
 public:
  explicit Allocations(Recording& recording);

  // While one listener of a process is exact, all of them get every allocation.
  void subscribe(AllocationListener& listener, const Window& window, bool is_exact);
  void unsubscribe(AllocationListener& listener);

 private:
  struct Subscription {
    AllocationListener* listener = nullptr;
    const Window* window = nullptr;
    bool is_exact = false;
    bool met_exact = false;  // so it may keep blocks that are not in the filter
  };
  struct Hooks {
    std::vector<Subscription> subscriptions;
    std::uint32_t mode = 0;
  };

  void on_joined(ProbedProcess& process) override;
  void on_gone(ProbedProcess& process) override;
  void on_event(ProbedProcess& process, wire::EventKind kind, Payload payload) override;
  void connect(ProbedProcess& process, const Subscription& subscription);
  void set_mode(ProbedProcess& process, bool starts_afresh);

  ProbeStacks& stacks_;
  std::vector<Subscription> subscriptions_;
  std::map<ProbedProcess*, Hooks> hooks_;
  std::uint32_t starts_ = 0;  // of all processes, as a forked thread remembers its parent's mode
};

}  // namespace caseprof::record
