#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "profilers/latency/sequences.hpp"
#include "profilers/latency/timeline.hpp"

namespace caseprof::profilers {

enum class Mismatch : std::uint8_t {
  open_at_parent_end,
  open_at_exit,
  open_at_section_end,
  begun_before_section,
  ended_on_other_thread,
  not_open,
  too_deep,
};

// All that the latency profiler has found.
struct SpanTotals {
  Sequences sequences;
  Timeline timeline;
  std::map<std::pair<Mismatch, record::SpanSiteId>, std::uint64_t> mismatches;
  std::uint64_t spans = 0;
  std::uint64_t marks = 0;
  record::SpanTroubles troubles;

  void add(const record::SpanTroubles& more) {
    troubles.missed_for_sites += more.missed_for_sites;
    troubles.missed_in_handlers += more.missed_in_handlers;
    troubles.waited_ns += more.waited_ns;
  }
  void absorb(const SpanTotals& earlier) {
    sequences.absorb(earlier.sequences);
    timeline.absorb(earlier.timeline);
    for (const auto& [mismatch, count] : earlier.mismatches) mismatches[mismatch] += count;
    spans += earlier.spans;
    marks += earlier.marks;
    add(earlier.troubles);
  }
};

}  // namespace caseprof::profilers
