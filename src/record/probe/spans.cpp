#include "record/probe/spans.hpp"

#include <algorithm>
#include <limits>

namespace caseprof::record {
namespace {

using wire::SpanLane;
using wire::SpanState;

constexpr std::uint64_t end_of_ticks = std::numeric_limits<std::uint64_t>::max();

SpanTroubles span_troubles_since(const ProbedProcess& process, const SpanTroubles& start) {
  if (process.is_damaged()) return {};
  const wire::SpanControl& state = process.channel().spans;
  return {state.missed_for_sites - start.missed_for_sites,
          state.missed_in_handlers - start.missed_in_handlers, state.waited_ns - start.waited_ns};
}

// Reading every lane that was never taken would give it memory.
std::uint32_t lanes_taken(ProbedProcess& process) {
  const SpanState* state = process.spans();
  if (state == nullptr) return 0;
  std::uint32_t count = 0;
  while (count < SpanState::lane_count && state->lane_owners[count].load() != 0) ++count;
  // Behind an owner that was wiped out, a thread would wait for room for ever.
  if (count < SpanState::lane_count && state->lanes[count].head.load() != 0 &&
      state->lane_owners[count].load() == 0)
    process.mark_damaged();
  return count;
}

// The program can still change it, so the compiler must not read it again after a check.
wire::SpanEvent copy_span_event(const wire::SpanEvent& shared) {
  const wire::SpanEvent copy = shared;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return copy;
}

SpanSite read_span_site(wire::SpanSite site) {
  return {{site.name, ::strnlen(site.name, sizeof site.name)},
          {site.file, ::strnlen(site.file, sizeof site.file)},
          site.line};
}

}  // namespace

Spans::Spans(Recording& recording) : probes_(recording.source<Probes>()) {
  probes_.add(*this, {wire::EventKind::spans});
}

void Spans::subscribe(SpanListener& listener, const Window& window) {
  subscriptions_.push_back({&listener, &window});
  for (const auto& [process, reader] : readers_) connect(*process, subscriptions_.back());
}

void Spans::unsubscribe(SpanListener& listener) {
  if (std::erase_if(subscriptions_, [&](const Subscription& it) { return it.listener == &listener; }) == 0)
    return;
  for (auto& [process, reader] : readers_) {
    const auto its = std::ranges::find(reader.subscriptions, &listener, &Subscription::listener);
    if (its == reader.subscriptions.end()) continue;
    const SpanTroubles at_start = its->at_start;
    reader.subscriptions.erase(its);
    set_mode(*process, !reader.subscriptions.empty());
    listener.on_process_end(*process, span_troubles_since(*process, at_start), false);
  }
}

void Spans::connect(ProbedProcess& process, Subscription subscription) {
  if (!subscription.window->covers_process(process.pid())) return;
  subscription.at_start = span_troubles_since(process, {});
  readers_[&process].subscriptions.push_back(subscription);
  process.open_spans();
  set_mode(process, true);
}

void Spans::set_mode(ProbedProcess& process, bool is_on) {
  SpanState::Mode mode = clock_.uses_tsc() ? SpanState::in_tsc_ticks : SpanState::in_nanoseconds;
  if (!is_on || process.spans() == nullptr) mode = SpanState::off;
  if (process.channel().spans.mode.exchange(mode) != std::exchange(readers_[&process].mode, mode))
    process.mark_damaged();
}

void Spans::on_joined(ProbedProcess& process) {
  readers_.try_emplace(&process);
  for (const Subscription& subscription : subscriptions_) connect(process, subscription);
}

void Spans::on_gone(ProbedProcess& process) {
  read_lanes(process, end_of_ticks);
  set_mode(process, false);
  const auto reader = readers_.extract(&process);
  for (const Subscription& subscription : reader.mapped().subscriptions)
    subscription.listener->on_process_end(process, span_troubles_since(process, subscription.at_start), true);
}

void Spans::pump() {
  clock_.update();
  for (auto& [process, reader] : readers_) {
    for (std::uint32_t index = 0, count = lanes_taken(*process); index < count; ++index) {
      const std::uint64_t head = process->spans()->lanes[index].head.load(std::memory_order_acquire);
      // Or else what this thread did after another had ended its span would count as part of that span.
      const std::uint32_t ends = process->channel().spans.ends_of_other_threads.load();
      if (std::exchange(reader.ends_of_other_threads, ends) != ends) probes_.catch_up(*process);
      if (head >= reader.lanes[index].tail) read_lane(*process, index, head, end_of_ticks);
    }
  }
}

void Spans::on_event(ProbedProcess& process, wire::EventKind /*kind*/, Payload payload) {
  const auto stray = payload.take<wire::StraySpanEvent>();
  if (!stray || process.spans() == nullptr) return process.mark_damaged();
  if (stray->event.id.kind == wire::SpanId::end_of_other_thread) read_lanes(process, stray->event.ticks);
  clock_.cover(stray->event.ticks);
  add_to_batch(process, readers_[&process], stray->event);
  deliver_batch(process, stray->tid);
}

void Spans::read_lanes(ProbedProcess& process, std::uint64_t until_ticks) {
  for (std::uint32_t index = 0, count = lanes_taken(process); index < count; ++index)
    read_lane(process, index, process.spans()->lanes[index].head.load(std::memory_order_acquire),
              until_ticks);
}

void Spans::read_lane(ProbedProcess& process, std::uint32_t index, std::uint64_t head,
                      std::uint64_t until_ticks) {
  SpanLane& shared = process.spans()->lanes[index];
  Reader& reader = readers_[&process];
  Lane& lane = reader.lanes[index];
  if (head - lane.tail > SpanLane::capacity || shared.tail.load() != lane.tail) process.mark_damaged();
  if (head == lane.tail || process.is_damaged()) return;
  clock_.update();
  const auto hand_over = [&] {
    // Once the probe sees this tail it may overwrite the events just copied.
    shared.tail.store(lane.tail);
    // Waking it for each stride would cost more than the events do.
    if (head - lane.tail <= SpanLane::capacity / 2 && shared.wants_room.exchange(0) != 0)
      wake_all(shared.wants_room);
    deliver_batch(process, lane.tid);
  };
  for (; lane.tail != head; ++lane.tail) {
    const wire::SpanEvent event = copy_span_event(shared.events[lane.tail % SpanLane::capacity]);
    if (event.id.site == 0) {
      deliver_batch(process, lane.tid);
      pass_lane_on(process, lane, static_cast<pid_t>(event.ticks));
      continue;
    }
    if (event.ticks > until_ticks) break;
    if (batch_size_ == batch_.size()) hand_over();
    add_to_batch(process, reader, event);
  }
  hand_over();
}

void Spans::pass_lane_on(ProbedProcess& process, Lane& lane, pid_t tid) {
  if (tid <= 0) return process.mark_damaged();
  Reader& reader = readers_[&process];
  // The kernel may have given the id to a new thread, in another lane.
  if (std::ranges::count(reader.lanes, lane.tid, &Lane::tid) == 1) {
    for (const Subscription& subscription : reader.subscriptions)
      subscription.listener->on_thread_end(process, lane.tid);
  }
  lane.tid = tid;
}

inline void Spans::add_to_batch(ProbedProcess& process, Reader& reader, const wire::SpanEvent& event) {
  const std::size_t number = event.id.site;
  if (number >= reader.sites.size() || !reader.sites[number]) [[unlikely]]
    learn_site(process, reader, number);
  SpanEvent& added = batch_[batch_size_++];
  added.id = event.id;
  added.time_ns = clock_.time_ns(event.ticks);
  added.site = *reader.sites[number];
}

void Spans::learn_site(ProbedProcess& process, Reader& reader, std::size_t number) {
  reader.sites.resize(std::max(reader.sites.size(), number + 1));
  reader.sites[number] = sites_.intern(read_span_site(process.spans()->sites[number]));
}

void Spans::deliver_batch(ProbedProcess& process, pid_t tid) {
  const auto events = std::span(batch_).first(std::exchange(batch_size_, 0));
  if (events.empty()) return;
  for (const Subscription& subscription : readers_[&process].subscriptions)
    subscription.listener->on_spans(process, tid, events);
}

}  // namespace caseprof::record
