#include "record/locks/locks.hpp"

#include "os/clock.hpp"

namespace caseprof::record {

Locks::Locks(Recording& recording) : recording_(recording), stacks_(recording.source<ProbeStacks>()) {
  recording.source<Probes>().add(*this, {wire::EventKind::lock});
}

void Locks::subscribe(LockListener& listener, const Window& window) {
  subscriptions_.push_back({&listener, &window});
  for (const auto& [process, watched] : watched_) connect(*process, subscriptions_.back());
}

void Locks::unsubscribe(LockListener& listener) {
  std::erase_if(subscriptions_, [&listener](const Subscription& each) { return each.listener == &listener; });
  for (const auto& [process, watched] : watched_) disconnect(*process, listener);
}

void Locks::connect(ProbedProcess& process, const Subscription& subscription) {
  if (!subscription.window->covers_process(process.pid())) return;
  Watched& watched = watched_[&process];
  watched.listeners.push_back(subscription.listener);
  if (watched.ledger) return;
  watched.ledger.emplace([this, &process](std::uint64_t address) { return variable_at(process, address); },
                         [&process, &watched](const LockWait& wait) {
                           for (LockListener* listener : watched.listeners) listener->on_wait(process, wait);
                         });
  constexpr std::uint32_t most_modes = 0xffff;  // which the probe tells apart
  process.channel().locks.has_raw_waits.store(0);
  process.channel().locks.mode.store(starts_++ % most_modes + 1);
}

void Locks::disconnect(ProbedProcess& process, LockListener& listener) {
  Watched& watched = watched_[&process];
  if (std::erase(watched.listeners, &listener) == 0 || !watched.ledger) return;
  for (const LockWait& wait : watched.ledger->unfinished(os::now_ns())) listener.on_wait(process, wait);
  listener.on_process_end(process, watched.ledger->deadlocks());
  if (!watched.listeners.empty()) return;
  process.channel().locks.mode.store(0);
  watched.ledger.reset();
}

void Locks::on_joined(ProbedProcess& process) {
  watched_.try_emplace(&process);
  for (const Subscription& subscription : subscriptions_) connect(process, subscription);
}

void Locks::on_gone(ProbedProcess& process) {
  for (const Subscription& subscription : subscriptions_) disconnect(process, *subscription.listener);
  watched_.erase(&process);
}

// A file's data lies at the same distance from its code as in the file's own addresses.
std::optional<CodeAddress> Locks::variable_at(ProbedProcess& process, std::uint64_t address) {
  const AddressSpace& space = stacks_.of(process).code().space();
  for (std::uint32_t range = 0; range < space.ranges().size(); ++range) {
    const CodeAddress place = space.code_at({address, range});
    const auto& object = recording_.tree()[place.module].object;
    if (object && object->loads(place.address)) return place;
  }
  return std::nullopt;
}

// A function that ends by releasing its lock jumps to that call, and so is not on the stack. It is put back
// if the innermost call can have been one of it.
CallPath Locks::with_taker(CallPath releasing, CodeAddress taker) {
  const auto [entry, is_new] = with_takers_.try_emplace({releasing, taker.module, taker.address}, releasing);
  CallTree& tree = recording_.tree();
  if (!is_new || releasing == CallPath::empty) return entry->second;
  const CallTree::Node call = tree[releasing];
  const Module& caller = tree[call.module];
  if (!caller.object || !tree[taker.module].table) return releasing;
  const std::uint64_t end = call.address + 1;
  const std::vector<char> bytes =
      caller.object->bytes_at(end - arch::longest_plain_call, arch::longest_plain_call);
  const auto target = arch::call_ending_at({bytes.data(), bytes.size()}, end);
  const bool may_have_called =
      !target || call.module != taker.module ||
      (!target->is_slot && target->address == tree[taker.module].table->function_start(taker.address));
  return entry->second = may_have_called ? tree.push(releasing, taker) : releasing;
}

void Locks::on_event(ProbedProcess& process, wire::EventKind /*kind*/, Payload payload) {
  using wire::LockEvent;
  constexpr std::int64_t latest_ns = std::int64_t{1} << 56;  // so that no sum overflows
  const auto event = payload.take<LockEvent>();
  if (!event || event->kind > LockEvent::released || event->held > LockEvent::most_held ||
      event->time_ns < 0 || event->ready_ns < event->time_ns || event->ready_ns > latest_ns)
    return process.mark_damaged();
  std::optional<LockLedger>& ledger = watched_[&process].ledger;
  if (!ledger) return;
  held_.clear();
  while (held_.size() < event->held) held_.push_back(payload.take<std::uint64_t>().value_or(0));
  LockUser user;
  if (event->kind < LockEvent::acquired || event->kind > LockEvent::refused) {
    const auto stack = stacks_.of(process).read_stack(payload);
    if (!stack) return process.mark_damaged();
    user = {stack->path, process.thread(event->tid)};
    if (const auto taker = event->taken_at != 0
                               ? stacks_.of(process).code().space().find_code(event->taken_at - 1)
                               : std::nullopt)
      user.stack = with_taker(user.stack, *taker);
  }
  ledger->add(*event, user, held_);
}

}  // namespace caseprof::record
