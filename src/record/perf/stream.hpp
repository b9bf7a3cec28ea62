#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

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
  // How many of the listener's records did not fit the rings.
  std::int64_t lost_records(const Listener& listener) const;

  void follow(const Target& target) override;
  void pump() override;
  void release() override;

 private:
  struct Subscription {
    Listener* listener;
    perf_event_attr attributes;
    std::map<std::uint64_t, os::Descriptor> events;  // by id
    std::int64_t lost = 0;                           // but for what the open events count themselves
  };

  void open(Subscription& subscription, const Target& target);
  void close(Subscription& subscription);
  void dispatch(const Record& record);

  Recording& recording_;
  RingSet& rings_;
  Inbox inbox_;
  std::vector<Record> pending_;
  std::vector<Subscription> subscriptions_;
  std::vector<os::Descriptor> anchors_;
};

}  // namespace caseprof::record::perf
