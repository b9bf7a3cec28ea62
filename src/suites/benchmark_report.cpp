#include "suites/benchmark_report.hpp"

#include <algorithm>
#include <array>

#include "suites/json_report.hpp"

namespace caseprof::suites {
namespace {

using nlohmann::json;

bool is_counter(std::string_view key, const json& value) {
  static constexpr std::array<std::string_view, 8> own_keys{"family_index", "per_family_instance_index",
                                                            "repetitions",  "repetition_index",
                                                            "threads",      "iterations",
                                                            "real_time",    "cpu_time"};
  return (value.is_number() || value.is_object()) && std::ranges::find(own_keys, key) == own_keys.end();
}

results::BenchmarkResult benchmark_result(const json& row) {
  static const json nanoseconds{{"ns", 1.0}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const double scale = nanoseconds.at(text_in(row, "time_unit")).get<double>();
  results::BenchmarkResult result{.name = text_in(row, "name"),
                                  .aggregate = text_in(row, "aggregate_name"),
                                  .label = text_in(row, "label"),
                                  .iterations = row.at("iterations").get<std::int64_t>(),
                                  .real_time_ns = number_of(row.at("real_time")) * scale,
                                  .cpu_time_ns = number_of(row.at("cpu_time")) * scale};
  for (const auto& item : row.items()) {
    if (is_counter(item.key(), item.value())) result.counters[bytes_of(item.key())] = number_of(item.value());
  }
  return result;
}

std::vector<BenchmarkRow> benchmark_rows(const json& report) {
  std::vector<BenchmarkRow> rows;
  for (const json& row : report.at("benchmarks")) {
    const std::string aggregate = text_in(row, "aggregate_name");
    if (aggregate == "BigO" || aggregate == "RMS" || text_in(row, "aggregate_unit") == "percentage") continue;
    BenchmarkRow& read = rows.emplace_back();
    read.case_name = text_in(row, "run_name");
    read.instance = {row.value("family_index", 0), row.value("per_family_instance_index", 0)};
    // The flags beside these messages are not used: a counter may be called "skipped".
    if (row.contains("error_message")) {
      read.error = text_in(row, "error_message");
    } else if (row.contains("skip_message")) {
      read.skip_message = text_in(row, "skip_message");
    } else {
      read.result = benchmark_result(row);
    }
  }
  return rows;
}

}  // namespace

std::optional<std::vector<BenchmarkRow>> read_benchmark_report(const std::filesystem::path& path) {
  return read_report(path, benchmark_rows);
}

}  // namespace caseprof::suites
