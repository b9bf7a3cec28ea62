#include "suites/benchmark/benchmark_report.hpp"

#include <re2/re2.h>

#include <cmath>

#include "suites/json_report.hpp"

namespace caseprof::suites {
namespace {

using nlohmann::json;

results::BenchmarkResult benchmark_result(const json& row) {
  static const json nanoseconds{{"ns", 1.0}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const double scale = nanoseconds.at(text_in(row, "time_unit")).get<double>();
  results::BenchmarkResult result{.name = text_in(row, "name"),
                                  .aggregate = text_in(row, "aggregate_name"),
                                  .label = text_in(row, "label"),
                                  .iterations = std::llround(number_in(row, "iterations")),
                                  .real_time_ns = number_in(row, "real_time") * scale,
                                  .cpu_time_ns = number_in(row, "cpu_time") * scale};
  // Whatever their names, the counters are the numbers after the framework's own fields.
  bool is_counter = false;
  for (std::size_t at = 0; at + 1 < row.size(); at += 2) {
    const auto number = number_of(row[at + 1]);
    if (is_counter && number) result.counters.emplace(bytes_of(row[at]), *number);
    is_counter = is_counter || row[at] == "time_unit";
  }
  return result;
}

// Versions before 1.5.5 do not number their benchmarks.
std::int64_t index_in(const json& row, std::string_view key) {
  for (std::size_t at = 0; at + 1 < row.size() && row[at] != "run_name"; at += 2) {
    if (bytes_of(row[at]) == key) return row[at + 1].get<std::int64_t>();
  }
  return 0;
}

std::vector<BenchmarkRow> benchmark_rows(const json& report) {
  std::vector<BenchmarkRow> rows;
  for (const json& row : list_in(report, "benchmarks")) {
    const std::string aggregate = text_in(row, "aggregate_name");
    if (aggregate == "BigO" || aggregate == "RMS" || text_in(row, "aggregate_unit") == "percentage") continue;
    BenchmarkRow& read = rows.emplace_back();
    read.case_name = text_in(row, "run_name");
    read.instance = {index_in(row, "family_index"), index_in(row, "per_family_instance_index")};
    read.threads = static_cast<std::size_t>(number_in(row, "threads"));
    if (const json* error = find_text(row, "error_message")) {
      read.error = bytes_of(*error);
    } else if (const json* message = find_text(row, "skip_message")) {
      read.skip_message = bytes_of(*message);
    } else {
      read.result = benchmark_result(row);
    }
  }
  return rows;
}

}  // namespace

std::optional<std::vector<BenchmarkRow>> read_benchmark_report(std::string_view text) {
  return read_report(text, benchmark_rows);
}

std::optional<std::vector<BenchmarkRow>> read_printed_benchmark_report(const std::string& output) {
  static const RE2 row(R"((    \{\n      "name": .*\n(?:      ".*\n)+    \}))", RE2::Latin1);
  const std::size_t start = output.rfind("\n  \"benchmarks\": [\n");
  if (start == std::string::npos || output.find("\n  ]\n}\n", start) == std::string::npos)
    return std::nullopt;
  re2::StringPiece rest(output);
  rest.remove_prefix(start);
  std::string rows;
  for (std::string found; RE2::FindAndConsume(&rest, row, &found);) rows += (rows.empty() ? "" : ",") + found;
  return read_benchmark_report(R"({"benchmarks": [)" + rows + "]}");
}

}  // namespace caseprof::suites
