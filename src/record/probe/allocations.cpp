#include "record/probe/allocations.hpp"

#include <algorithm>

namespace caseprof::record {
namespace {

// The probe has counted the block once.
void settle_filter(ProbedProcess& process, std::uint64_t address, int keepers) {
  wire::BlockFilter& filter = process.channel().heap.watched;
  if (keepers == 0 && !filter.remove(address)) process.mark_damaged();
  for (; keepers > 1; --keepers) filter.add(address);
}

}  // namespace

Allocations::Allocations(Recording& recording) : stacks_(recording.source<ProbeStacks>()) {
  recording.source<Probes>().add(*this, {wire::EventKind::allocation, wire::EventKind::release});
}

void Allocations::subscribe(AllocationListener& listener, const Window& window, bool is_exact) {
  subscriptions_.push_back({&listener, &window, is_exact});
  for (const auto& [process, hooks] : hooks_) connect(*process, subscriptions_.back());
}

void Allocations::unsubscribe(AllocationListener& listener) {
  const auto is_its = [&listener](const Subscription& known) { return known.listener == &listener; };
  if (std::erase_if(subscriptions_, is_its) == 0) return;
  for (auto& [process, hooks] : hooks_) {
    if (std::erase_if(hooks.subscriptions, is_its) == 0) continue;
    set_mode(*process, false);
    listener.on_process_end(*process, false);
  }
}

void Allocations::connect(ProbedProcess& process, const Subscription& subscription) {
  if (!subscription.window->covers_process(process.pid())) return;
  hooks_[&process].subscriptions.push_back(subscription);
  subscription.listener->on_process_begin(process);
  set_mode(process, true);
}

void Allocations::set_mode(ProbedProcess& process, bool starts_afresh) {
  Hooks& hooks = hooks_[&process];
  const bool is_exact = std::ranges::any_of(hooks.subscriptions, &Subscription::is_exact);
  using wire::HeapState;
  const std::uint32_t start = starts_afresh ? ++starts_ : hooks.mode / HeapState::start_step;
  std::uint32_t mode = hooks.subscriptions.empty() ? 0 : start * HeapState::start_step;
  if (is_exact) mode |= HeapState::exact_bit;
  for (Subscription& subscription : hooks.subscriptions) {
    subscription.met_exact = subscription.met_exact || is_exact;
    if (subscription.met_exact) mode |= HeapState::every_release_bit;
  }
  if (process.channel().heap.mode.exchange(mode) != hooks.mode) process.mark_damaged();
  hooks.mode = mode;
}

void Allocations::on_joined(ProbedProcess& process) {
  hooks_.try_emplace(&process);
  for (const Subscription& subscription : subscriptions_) connect(process, subscription);
  if (!hooks_[&process].subscriptions.empty()) stacks_.of(process).prepare();
}

void Allocations::on_gone(ProbedProcess& process) {
  const auto subscriptions = std::exchange(hooks_[&process].subscriptions, {});
  set_mode(process, false);
  hooks_.erase(&process);
  for (const Subscription& subscription : subscriptions) subscription.listener->on_process_end(process, true);
}

void Allocations::on_event(ProbedProcess& process, wire::EventKind kind, Payload payload) {
  const std::vector<Subscription>& subscriptions = hooks_[&process].subscriptions;
  int keepers = 0;
  if (kind == wire::EventKind::release) {
    const auto release = payload.take<wire::Release>();
    if (!release || release->kind > wire::Release::resize_failed) return process.mark_damaged();
    for (const Subscription& subscription : subscriptions)
      keepers += subscription.listener->on_release(process, *release) ? 1 : 0;
    if (release->kind == wire::Release::resize_failed) settle_filter(process, release->address, keepers);
    return;
  }
  constexpr std::uint64_t address_space_size = std::uint64_t{1} << 47;
  const auto allocation = payload.take<wire::Allocation>();
  const auto stack = stacks_.of(process).read_stack(payload);
  if (!allocation || !stack || allocation->size >= address_space_size ||
      allocation->interval > wire::longest_heap_interval) {
    return process.mark_damaged();
  }
  const bool is_exact = allocation->interval == wire::Allocation::exact;
  for (const Subscription& subscription : subscriptions) {
    // It was chosen in the mode from before the listener began.
    if (is_exact ? !subscription.met_exact : subscription.is_exact) continue;
    keepers += subscription.listener->on_allocation(process, *allocation, *stack) ? 1 : 0;
  }
  if (!is_exact) settle_filter(process, allocation->address, keepers);
}

}  // namespace caseprof::record
