#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <unordered_map>
#include <vector>

#include "os/clock.hpp"
#include "record/perf/ring_set.hpp"
#include "record/recording.hpp"

namespace caseprof::record::perf {

class Listener {
 public:
  virtual ~Listener() = default;
  // Also gets every PERF_RECORD_LOST, which may be about any event.
  virtual void on_record(const Record& record) = 0;
};

// The records of all the perf events of one recording, in order of time.
class Stream : public Source {
 public:
  explicit Stream(Recording& recording);
  ~Stream() override;

  RingSet& rings() { return rings_; }

  // Opens the event on every thread of every target, now and later.
  void add(Listener& listener, const perf_event_attr& attributes);
  // Opens it on this process alone, and not on later targets.
  void add_to_one(Listener& listener, const perf_event_attr& attributes, const Target& target);
  void remove(const Listener& listener);
  // A disabled event costs the program nothing, and writes no records at all.
  void set_enabled(const Listener& listener, bool enabled);
  // How many of the listener's records did not fit the rings.
  std::int64_t lost_records(const Listener& listener) const;

  // Pumps, unless every record up to that time has been handled or is being handled.
  void pump_past(std::int64_t time_ns) {
    if (time_ns > horizon_ns_) pump_to(os::now_ns());
  }

  void follow(const Target& target) override;
  void pump() override;
  void release() override;

 private:
  struct Subscription {
    Listener* listener;
    perf_event_attr attributes;
    std::map<std::uint64_t, os::Descriptor> events;  // by id
    std::int64_t lost = 0;                           // but for what the open events count themselves
    bool follows_targets = true;
    bool is_enabled = true;
    // A thread that started while we attached may have both an inherited event and one of its own. Then
    // only the first to write is heard, for each thread and CPU.
    bool may_overlap = false;
    std::unordered_map<pid_t, std::map<int, std::uint64_t>> event_heard;
  };

  void subscribe(Listener& listener, const perf_event_attr& attributes, std::span<const Target> targets);
  void open(Subscription& subscription, const Target& target);
  void open_on_thread(Subscription& subscription, const perf_event_attr& attributes, pid_t tid);
  static bool is_heard(Subscription& subscription, const Record& record);
  void close(Subscription& subscription);
  void pump_to(std::int64_t time_ns);
  void dispatch(const Record& record);

  Recording& recording_;
  RingSet& rings_;
  Inbox inbox_;
  std::vector<Record> pending_;
  std::int64_t horizon_ns_ = 0;
  std::list<Subscription> subscriptions_;
  std::vector<os::Descriptor> anchors_;
};

}  // namespace caseprof::record::perf
