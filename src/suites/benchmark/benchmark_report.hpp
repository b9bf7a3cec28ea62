#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "results/case_record.hpp"

namespace caseprof::suites {

struct BenchmarkRow {
  std::string case_name;
  std::pair<std::int64_t, std::int64_t> instance;  // tells cases of one name apart, in listing order
  std::optional<std::string> error;
  std::optional<std::string> skip_message;
  std::size_t threads = 1;
  results::BenchmarkResult result;
};

// Leaves out rows that hold no time: complexity fits, and aggregates that are ratios.
std::optional<std::vector<BenchmarkRow>> read_benchmark_report(std::string_view text);
// The same, from a report that the program's own output surrounds and interrupts.
std::optional<std::vector<BenchmarkRow>> read_printed_benchmark_report(const std::string& output);

}  // namespace caseprof::suites
