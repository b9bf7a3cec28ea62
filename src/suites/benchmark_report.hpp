#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "results/case_record.hpp"

namespace caseprof::suites {

struct BenchmarkRow {
  std::string case_name;
  std::pair<std::int64_t, std::int64_t> instance;  // tells cases of one name apart, in listing order
  std::optional<std::string> error;
  std::optional<std::string> skip_message;
  results::BenchmarkResult result;
};

// Leaves out rows that hold no time: complexity fits, and aggregates that are ratios.
std::optional<std::vector<BenchmarkRow>> read_benchmark_report(const std::filesystem::path& path);

}  // namespace caseprof::suites
