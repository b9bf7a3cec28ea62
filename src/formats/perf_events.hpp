#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace caseprof::formats::perf_script {

struct Event {
  std::string spelling;
  bool has_periods = false;
  std::int64_t samples = 0;
  // The places of its first and last sample among all samples.
  std::size_t first = 0;
  std::size_t last = 0;
};

struct EventGroup {
  std::string name;
  std::vector<std::size_t> members;  // indices of the events
};

// Events that are parts of one, in order of first appearance: "cycles:u" and "cycles:k", or a hybrid CPU's
// "cpu_atom/cycles/" and "cpu_core/cycles/". Those that count the same work twice, as "cycles" and "cycles:u"
// of one recording do, stay apart.
std::vector<EventGroup> group_events(const std::vector<Event>& events);

}  // namespace caseprof::formats::perf_script
