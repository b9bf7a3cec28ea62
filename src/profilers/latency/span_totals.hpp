#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json_fwd.hpp>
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

  void add(const record::SpanTroubles& more);
  void absorb(const SpanTotals& earlier);
};

// All but the timeline. Each recording numbers its sites in its own way, so they are spelled out.
nlohmann::json encode_span_totals(const SpanTotals& totals, const record::SpanSites& sites);
SpanTotals decode_span_totals(const nlohmann::json& json, record::SpanSites& sites);

}  // namespace caseprof::profilers
