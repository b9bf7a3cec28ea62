#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "profilers/ftrace/trace_totals.hpp"
#include "record/trace/buffers.hpp"
#include "record/trace/tracepoints.hpp"

namespace caseprof::profilers {

// Counts events, and times each system call from its entry to its exit.
class EventTally {
 public:
  // Counts into `totals`, which must outlive it.
  EventTally(const std::map<record::trace::EventId, record::trace::Tracepoint>& tracepoints,
             TraceTotals& totals);
  EventTally(const EventTally&) = delete;
  EventTally& operator=(const EventTally&) = delete;

  void add(const record::trace::Event& event);
  void add(const record::trace::Gap& gap) { complete_since_ns_ = std::max(complete_since_ns_, gap.end_ns); }

  // By their names.
  std::map<std::string, record::trace::EventName> events_seen() const;

 private:
  struct SystemCall {
    const record::trace::Tracepoint* entry = nullptr;  // null if it is not traced
    const record::trace::Tracepoint* exit = nullptr;
    TraceTotals::SystemCall* totals = nullptr;
  };
  struct Kind {
    record::trace::Tracepoint tracepoint;
    std::int64_t* count = nullptr;
    SystemCall* call = nullptr;
  };
  struct Entry {
    const SystemCall* call = nullptr;
    std::int64_t time_ns = 0;
  };

  void add_exit(SystemCall& call, const record::trace::Event& event);

  std::map<std::string, Kind> kinds_;  // by name and filter
  std::vector<Kind*> kind_of_id_;
  std::map<std::string, SystemCall> calls_;
  record::trace::Field result_;
  tsl::robin_map<pid_t, Entry> entries_;  // of the threads that are in a call
  std::int64_t complete_since_ns_ = 0;
};

}  // namespace caseprof::profilers
