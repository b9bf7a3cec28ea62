#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "profilers/latency/span_totals.hpp"
#include "results/case_record.hpp"

namespace caseprof::profilers {

// Writes the profiler's files. `problems` are sentences about events that never reached it.
results::ProfileSummary write_latency_report(const std::filesystem::path& case_folder,
                                             const SpanTotals& totals, const record::SpanSites& sites,
                                             const std::vector<profile::Thread>& threads,
                                             const std::set<std::string>& problems);

// The part of that which needs no timeline. The summary has its notices already.
void write_latency_tables(const std::filesystem::path& case_folder, const SpanTotals& totals,
                          const record::SpanSites& sites, results::ProfileSummary& summary);

}  // namespace caseprof::profilers
