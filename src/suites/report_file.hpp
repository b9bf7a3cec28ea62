#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "results/case_record.hpp"

// The frameworks' JSON reports. A reader gives nothing for a file that is missing, cut short or of another
// kind.
namespace caseprof::suites {

struct GtestEntry {
  enum class State : std::uint8_t { listed, not_selected, never_started, skipped, completed };

  std::string name;  // empty for a failure outside every test
  State state = State::listed;
  std::optional<std::string> failure;  // the first
  std::string skip_message;
};

std::optional<std::vector<GtestEntry>> read_gtest_report(const std::filesystem::path& path);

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
