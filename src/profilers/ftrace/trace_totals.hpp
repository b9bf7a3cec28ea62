#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "analysis/distribution.hpp"
#include "results/case_record.hpp"

namespace caseprof::profilers {

// What a trace's events come to.
struct TraceTotals {
  struct SystemCall {
    std::int64_t calls = 0;
    std::optional<std::int64_t> errors;  // none unless the exits of these calls are seen
    analysis::Distribution times;
  };

  std::map<std::string, std::int64_t> events;  // by name and filter
  std::map<std::string, SystemCall> calls;
  std::int64_t dropped_events = 0;
  bool is_machine_wide = false;

  // Of the same tracepoints, or others.
  void absorb(const TraceTotals& other);
  std::int64_t event_count() const;
};

nlohmann::json encode_trace_totals(const TraceTotals& totals);
TraceTotals decode_trace_totals(const nlohmann::json& json);

// Writes ftrace.txt, and fills in the summary, which has its notices already.
void write_trace_tables(const std::filesystem::path& case_folder, const TraceTotals& totals,
                        results::ProfileSummary& summary);

}  // namespace caseprof::profilers
