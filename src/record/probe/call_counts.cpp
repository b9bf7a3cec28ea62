#include "record/probe/call_counts.hpp"

#include <algorithm>
#include <utility>

#include "record/python/interpreters.hpp"

namespace caseprof::record {

CallCounts::CallCounts(Recording& recording) : recording_(recording) {
  recording.source<python::Interpreters>();
  recording.source<Probes>().add(*this);
}

void CallCounts::subscribe(CallListener& listener, const Window& window, std::uint32_t clock) {
  subscriptions_.push_back({&listener, &window, clock});
  for (const auto& entry : counted_) connect(*entry.first, subscriptions_.back());
}

void CallCounts::unsubscribe(CallListener& listener) {
  const auto is_its = [&listener](const Subscription& known) { return known.listener == &listener; };
  if (std::erase_if(subscriptions_, is_its) == 0) return;
  for (auto& [process, counted] : counted_) {
    if (std::ranges::none_of(counted.subscriptions, is_its)) continue;
    read(*process, CallReader::Trees::all);
    std::erase_if(counted.subscriptions, is_its);
    set_mode(*process, false);
    listener.on_process_end(*process);
  }
}

void CallCounts::connect(ProbedProcess& process, const Subscription& subscription) {
  if (!subscription.window->covers_process(process.pid())) return;
  process.open_calls();
  read(process, CallReader::Trees::all);
  counted_.at(&process).subscriptions.push_back(subscription);
  process.channel().calls.latest_start_ticks.store(clock_.latest_ticks());
  set_mode(process, false);
}

void CallCounts::read(ProbedProcess& process, CallReader::Trees which) {
  Counted& counted = counted_.at(&process);
  clock_.update();
  counted.reader.read(which, clock_, [&](const CallGain& gain) {
    for (const Subscription& subscription : counted.subscriptions) {
      if (subscription.window->covers_thread(process.pid(), gain.tid)) subscription.listener->on_gain(gain);
    }
  });
  const std::uint64_t missed = process.channel().calls.missed_calls.load();
  for (const Subscription& subscription : counted.subscriptions)
    subscription.listener->on_missed_calls(missed - counted.missed_calls);
  counted.missed_calls = missed;
}

void CallCounts::set_mode(ProbedProcess& process, bool retires_trees) {
  using wire::CallState;
  Counted& counted = counted_.at(&process);
  std::uint32_t mode = 0;
  for (const Subscription& subscription : counted.subscriptions)
    mode |= subscription.clock | (clock_.uses_tsc() ? CallState::cycle_bit : 0);
  if (process.calls() == nullptr) mode = 0;
  if (mode != 0) {
    const bool goes_on = !retires_trees && mode == counted.mode % CallState::epoch_step;
    mode = goes_on ? counted.mode : mode + ++epochs_ * CallState::epoch_step;
  }
  if (process.channel().calls.mode.exchange(mode) != counted.mode) process.mark_damaged();
  counted.mode = mode;
}

void CallCounts::pump() {
  for (const auto& entry : counted_) read(*entry.first, CallReader::Trees::retired);
}

void CallCounts::on_joined(ProbedProcess& process) {
  counted_.emplace(&process, Counted{CallReader(recording_, process)});
  for (const Subscription& subscription : subscriptions_) connect(process, subscription);
}

void CallCounts::on_gone(ProbedProcess& process) {
  read(process, CallReader::Trees::all);
  const auto subscriptions = std::exchange(counted_.at(&process).subscriptions, {});
  set_mode(process, false);
  counted_.erase(&process);
  for (const Subscription& subscription : subscriptions) subscription.listener->on_process_end(process);
}

std::optional<std::string> CallCounts::on_request(ProbedProcess& process, ProbeRequest request) {
  CallReader& reader = counted_.at(&process).reader;
  // While the code can still be looked at.
  if (request.kind == wire::RequestKind::unloading) read(process, CallReader::Trees::all);
  if (request.kind == wire::RequestKind::unloaded) {
    read(process, CallReader::Trees::all);
    if (reader.forget_unloaded_code()) set_mode(process, true);
  }
  if (request.kind != wire::RequestKind::calls) return std::nullopt;
  const auto wanted = request.payload.take<wire::CallRequest>();
  if (!wanted || process.calls() == nullptr) {
    process.mark_damaged();
  } else if (wanted->kind == wire::CallRequest::learn_code) {
    reader.learn_code(wanted->address);
  } else {
    set_mode(process, true);
    read(process, CallReader::Trees::retired);
  }
  return "";
}

}  // namespace caseprof::record
