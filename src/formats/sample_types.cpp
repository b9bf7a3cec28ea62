#include "formats/sample_types.hpp"

#include <map>

namespace caseprof::formats {

profile::Metric sample_type(std::string name, std::string unit) {
  using profile::Adds, profile::Counts, profile::Growth, profile::Per, profile::Splits;
  static const std::map<std::string, profile::Meaning> known{
      {"cpu", {.splits = Splits::cpu_time}},
      {"wall", {.splits = Splits::elapsed_time}},
      {"samples", {.counts = Counts::samples}},
      {"alloc_objects", {.title = "Allocations", .is_exact = true}},
      {"alloc_space", {.title = "Bytes allocated", .is_exact = true}},
      {"inuse_objects",
       {.title = "Blocks live at the end", .per = Per::run, .growth = Growth::ignored, .is_exact = true}},
      {"inuse_space", {.title = "Bytes live at the end", .per = Per::run, .is_exact = true}},
      {"peak_space", {.title = "Bytes live at the peak", .adds = Adds::peak, .is_exact = true}},
      {"calls", {.title = "Calls", .counts = Counts::calls, .is_exact = true}},
      {"instructions", {.title = "Instructions"}},
      {"l1_cache_misses", {.title = "First-level cache misses, simulated", .growth = Growth::shown}},
      {"cache_misses", {.title = "Last-level cache misses, simulated", .growth = Growth::shown}},
      {"branch_misses", {.title = "Mispredicted branches, simulated", .growth = Growth::shown}},
      {"wait", {.title = "Waiting for locks, by waiter"}},
      {"contentions", {.title = "Waits for locks", .growth = Growth::shown}},
      {"caused_wait", {.title = "Waiting for locks, by holder"}},
      {"time", {.title = "Time", .growth = Growth::ignored}},
  };
  const auto found = known.find(name);
  return {std::move(name), std::move(unit), found == known.end() ? profile::Meaning{} : found->second};
}

}  // namespace caseprof::formats
