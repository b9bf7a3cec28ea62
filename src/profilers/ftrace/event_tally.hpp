#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/table.hpp"
#include "record/trace/buffers.hpp"
#include "record/trace/tracepoints.hpp"

namespace caseprof::profilers {

// Counts events, and times each system call from its entry to its exit.
class EventTally {
 public:
  explicit EventTally(const std::map<record::trace::EventId, record::trace::Tracepoint>& tracepoints);
  EventTally(const EventTally&) = delete;
  EventTally& operator=(const EventTally&) = delete;

  void add(const record::trace::Event& event);
  void add(const record::trace::Gap& gap) { complete_since_ns_ = std::max(complete_since_ns_, gap.end_ns); }
  // Of the same tracepoints, or others.
  void absorb(const EventTally& other);

  std::int64_t total() const;
  std::vector<record::trace::EventName> events_seen() const;
  // The most frequent first.
  formats::Table event_table() const;
  // The longest in total first.
  formats::Table system_call_table() const;

 private:
  struct Times {
    std::int64_t count = 0;
    std::int64_t total_ns = 0;
    std::int64_t longest_ns = 0;
    tsl::robin_map<std::int64_t, std::int64_t> rounded;  // how often each time occurred, to within 1%

    void add(std::int64_t time_ns);
    void add(const Times& other);
    double percentile(int percent) const;
  };
  struct SystemCall {
    const record::trace::Tracepoint* entry = nullptr;  // null if it is not traced
    const record::trace::Tracepoint* exit = nullptr;
    std::int64_t calls = 0;
    std::optional<std::int64_t> errors;  // none unless the exits of these calls are seen
    Times times;
  };
  struct Kind {
    record::trace::Tracepoint tracepoint;
    std::int64_t count = 0;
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
