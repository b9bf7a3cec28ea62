#include "record/perf/stream.hpp"

#include <algorithm>

#include "os/clock.hpp"

namespace caseprof::record::perf {

Stream::Stream(Recording& recording) : recording_(recording), rings_(recording.workspace().rings()) {}

Stream::~Stream() {
  for (Subscription& subscription : subscriptions_) close(subscription);
}

void Stream::add(Listener& listener, const perf_event_attr& attributes) {
  Subscription& subscription = subscriptions_.emplace_back(Subscription{&listener, attributes});
  if (rings_.abilities().lost_count) subscription.attributes.read_format = PERF_FORMAT_LOST;
  for (const Target& target : recording_.targets()) open(subscription, target);
}

void Stream::follow(const Target& target) {
  for (Subscription& subscription : subscriptions_) open(subscription, target);
  // The kernel swaps identical sets of events between threads instead of switching them, and so hands a
  // spawner's half-elapsed period to a thread that ends with it. One event that is not inherited stops that.
  anchors_.push_back(open_event(event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY), target.pid, -1));
}

void Stream::open(Subscription& subscription, const Target& target) {
  perf_event_attr attributes = subscription.attributes;
  attributes.inherit = 1;
  attributes.disabled = attributes.enable_on_exec = target.is_held;
  for (const Ring& ring : rings_.rings()) {
    os::Descriptor event = open_event(attributes, target.pid, ring.cpu());
    if (!event) throw open_error(errno);
    const std::uint64_t id = rings_.route(event, ring, inbox_);
    subscription.events.emplace(id, std::move(event));
  }
}

std::int64_t Stream::lost_records(const Listener& listener) const {
  const Subscription& subscription = *std::ranges::find(subscriptions_, &listener, &Subscription::listener);
  std::int64_t lost = subscription.lost;
  if (!rings_.abilities().lost_count) return lost;
  for (const auto& [id, event] : subscription.events) {
    struct {
      std::int64_t value, lost;
    } counts{};
    if (::read(event.get(), &counts, sizeof counts) == sizeof counts) lost += counts.lost;
  }
  return lost;
}

void Stream::close(Subscription& subscription) {
  subscription.lost = lost_records(*subscription.listener);
  for (const auto& [id, event] : subscription.events) rings_.unroute(id);
  subscription.events.clear();
}

void Stream::pump() {
  // A record stamped before this moment may still be on its way, but none that an earlier one depends on:
  // mmap and fork return only after their records are in a ring.
  const std::int64_t horizon_ns = os::now_ns();
  rings_.collect(inbox_, pending_);
  std::ranges::stable_sort(pending_, {}, &Record::time_ns);
  const auto later = std::ranges::upper_bound(pending_, horizon_ns, {}, &Record::time_ns);
  std::for_each(pending_.begin(), later, [this](const Record& record) { dispatch(record); });
  pending_.erase(pending_.begin(), later);
}

void Stream::dispatch(const Record& record) {
  for (Subscription& subscription : subscriptions_) {
    if (record.type == PERF_RECORD_LOST) {
      FieldReader fields(record.body);
      fields.take();  // an event's id
      if (!rings_.abilities().lost_count) subscription.lost += fields.take<std::int64_t>();
    } else if (!subscription.events.contains(record.event_id)) {
      continue;
    }
    if (record.type == dropped_sample) {
      ++subscription.lost;
    } else {
      subscription.listener->on_record(record);
    }
  }
}

void Stream::release() {
  for (Subscription& subscription : subscriptions_) close(subscription);
  anchors_.clear();
  pending_.clear();
}

}  // namespace caseprof::record::perf
