#include "record/perf/stream.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <set>

#include "os/proc.hpp"

namespace caseprof::record::perf {

Stream::Stream(Recording& recording) : recording_(recording), rings_(recording.workspace().rings()) {}

Stream::~Stream() {
  for (Subscription& subscription : subscriptions_) close(subscription);
}

void Stream::add(Listener& listener, const perf_event_attr& attributes) {
  subscribe(listener, attributes, recording_.targets());
}

void Stream::add_to_one(Listener& listener, const perf_event_attr& attributes, const Target& target) {
  subscribe(listener, attributes, std::span(&target, 1));
  subscriptions_.back().follows_targets = false;
}

void Stream::subscribe(Listener& listener, const perf_event_attr& attributes,
                       std::span<const Target> targets) {
  Subscription& subscription = subscriptions_.emplace_back(Subscription{&listener, attributes});
  if (rings_.abilities().lost_count) subscription.attributes.read_format = PERF_FORMAT_LOST;
  try {
    for (const Target& target : targets) open(subscription, target);
  } catch (const os::Error&) {
    remove(listener);
    throw;
  }
}

void Stream::remove(const Listener& listener) {
  const auto subscription = std::ranges::find(subscriptions_, &listener, &Subscription::listener);
  close(*subscription);
  subscriptions_.erase(subscription);
}

void Stream::set_enabled(const Listener& listener, bool enabled) {
  Subscription& subscription = *std::ranges::find(subscriptions_, &listener, &Subscription::listener);
  subscription.is_enabled = enabled;
  for (const auto& [id, event] : subscription.events) {
    ::ioctl(event.get(), enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
  }
}

void Stream::follow(const Target& target) {
  for (Subscription& subscription : subscriptions_) {
    if (subscription.follows_targets) open(subscription, target);
  }
  // The kernel swaps identical sets of events between threads instead of switching them, and so hands a
  // spawner's half-elapsed period to a thread that ends with it. One event that is not inherited stops that.
  anchors_.push_back(open_event(event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY), target.pid, -1));
}

void Stream::open(Subscription& subscription, const Target& target) {
  perf_event_attr attributes = subscription.attributes;
  attributes.inherit = 1;
  attributes.inherit_thread = !target.with_children && rings_.abilities().inherit_thread;
  attributes.disabled = target.is_held || !subscription.is_enabled;
  attributes.enable_on_exec = target.is_held && subscription.is_enabled;
  if (target.is_held) return open_on_thread(subscription, attributes, target.pid);

  attributes.task = 1;  // for is_heard
  // A server may start threads for ever, but after a few passes they all descend from attached ones.
  constexpr int most_passes = 4;
  std::set<pid_t> attached;
  for (int pass = 0; pass < most_passes; ++pass) {
    std::vector<pid_t> fresh;
    for (const pid_t pid : processes_of(target)) {
      std::ranges::copy_if(os::threads_of(pid), std::back_inserter(fresh),
                           [&](pid_t tid) { return attached.insert(tid).second; });
    }
    if (fresh.empty()) break;
    subscription.may_overlap = subscription.may_overlap || pass > 0;
    for (const pid_t tid : fresh) open_on_thread(subscription, attributes, tid);
  }
}

void Stream::open_on_thread(Subscription& subscription, const perf_event_attr& attributes, pid_t tid) {
  for (const Ring& ring : rings_.rings()) {
    os::Descriptor event = open_event(attributes, tid, ring.cpu());
    if (!event && errno == ESRCH) return;
    // A running target may have a child that is another user's.
    if (!event && errno == EACCES && !recording_.targets().empty() &&
        std::ranges::count(recording_.targets(), tid, &Target::pid) == 0) {
      return;
    }
    if (!event) throw open_error(errno);
    const std::uint64_t id = rings_.route(event, ring, inbox_);
    subscription.events.emplace(id, std::move(event));
  }
}

bool Stream::is_heard(Subscription& subscription, const Record& record) {
  if (!subscription.events.contains(record.event_id)) return false;
  if (!subscription.may_overlap) return true;
  if (record.type == PERF_RECORD_EXIT) {
    subscription.event_heard.erase(record.tid);
    return true;
  }
  return subscription.event_heard[record.tid].try_emplace(record.cpu, record.event_id).first->second ==
         record.event_id;
}

std::int64_t Stream::lost_records(const Listener& listener) const {
  const Subscription& subscription = *std::ranges::find(subscriptions_, &listener, &Subscription::listener);
  std::int64_t lost = subscription.lost;
  // Reading an event interrupts the CPU that it runs on.
  if (!rings_.abilities().lost_count || !rings_.may_have_overflowed()) return lost;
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
  subscription.event_heard.clear();
}

void Stream::pump() { pump_to(recording_.horizon_ns()); }

void Stream::pump_to(std::int64_t time_ns) {
  // A record stamped before this moment may still be on its way, but none that an earlier one depends on:
  // mmap and fork return only after their records are in a ring.
  horizon_ns_ = std::max(horizon_ns_, time_ns);
  rings_.collect(inbox_, pending_);
  std::ranges::stable_sort(pending_, {}, &Record::time_ns);
  const auto later = std::ranges::upper_bound(pending_, horizon_ns_, {}, &Record::time_ns);
  std::for_each(pending_.begin(), later, [this](const Record& record) { dispatch(record); });
  pending_.erase(pending_.begin(), later);
}

void Stream::dispatch(const Record& record) {
  for (Subscription& subscription : subscriptions_) {
    if (record.type == PERF_RECORD_LOST) {
      FieldReader fields(record.body);
      fields.take();  // an event's id
      if (!rings_.abilities().lost_count) subscription.lost += fields.take<std::int64_t>();
    } else if (!is_heard(subscription, record)) {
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
