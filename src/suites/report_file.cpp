#include "suites/report_file.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "os/files.hpp"

namespace caseprof::suites {
namespace {

using nlohmann::json;

// Neither framework writes strict JSON. Their strings are bytes: GoogleTest escapes each one above 127 as a
// character of its own, Google Benchmark copies them unchecked. Here every byte becomes one character, which
// `bytes_of` undoes. Google Benchmark's bare NaN and Infinity become {"number": "NaN"}.
// GoogleTest 1.12 also leaves out the comma before the object for a failure outside every test.
std::string to_strict_json(std::string_view text) {
  static constexpr std::array<std::string_view, 4> non_finite{"NaN", "-NaN", "Infinity", "-Infinity"};
  std::string strict;
  strict.reserve(text.size());
  bool in_string = false;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    std::size_t length = in_string && byte == '\\' ? 2 : 1;
    const auto* word =
        in_string || (byte != 'N' && byte != 'I' && byte != '-')
            ? non_finite.end()
            : std::ranges::find_if(non_finite, [&](auto name) { return text.starts_with(name); });
    if (!in_string && byte == '{') {
      const auto previous = strict.find_last_not_of(" \n");
      if (previous != std::string::npos && strict[previous] == '}') strict += ',';
    }
    if (word != non_finite.end()) {
      strict += fmt::format(R"({{"number": "{}"}})", *word);
      length = word->size();
    } else if (in_string && (byte < 0x20 || byte > 0x7f)) {
      strict += fmt::format("\\u{:04x}", byte);
    } else {
      strict += text.substr(0, length);
    }
    if (byte == '"') in_string = !in_string;
    text.remove_prefix(std::min(length, text.size()));
  }
  return strict;
}

std::string bytes_of(const std::string& characters) {
  std::string bytes;
  for (auto at = characters.begin(); at != characters.end();) {
    bytes += static_cast<char>(utf8::unchecked::next(at));
  }
  return bytes;
}

std::string text_in(const json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? bytes_of(found->get<std::string>()) : "";
}

double number_of(const json& value) {
  return value.is_object() ? std::strtod(text_in(value, "number").c_str(), nullptr) : value.get<double>();
}

template <typename Read>
auto read_report(const std::filesystem::path& path, Read read) -> std::optional<decltype(read(json()))> {
  const auto text = os::try_read_file(path);
  if (!text) return std::nullopt;
  try {
    return read(json::parse(to_strict_json(*text)));
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

// A test's own properties share the object with these lists, and may take their names.
std::optional<std::string> first_message(const json& test, const char* list, const char* key) {
  const auto found = test.find(list);
  if (found == test.end() || !found->is_array() || found->empty()) return std::nullopt;
  return text_in(found->front(), key);
}

GtestEntry::State state_of(const json& test) {
  using State = GtestEntry::State;
  if (!test.contains("status")) return State::listed;
  if (text_in(test, "status") != "RUN") return State::not_selected;
  if (text_in(test, "result") == "SKIPPED") return State::skipped;
  // When a global environment skips, tests are reported as completed, but at time zero (in local time).
  const std::string start = text_in(test, "timestamp");
  return start.starts_with("1970-01-01") || start.starts_with("1969-12-31") ? State::never_started
                                                                            : State::completed;
}

std::vector<GtestEntry> gtest_entries(const json& report) {
  std::vector<GtestEntry> entries;
  for (const json& suite : report.at("testsuites")) {
    const std::string prefix = text_in(suite, "name") + ".";
    for (const json& test : suite.at("testsuite")) {
      const std::string name = text_in(test, "name");
      const bool outside_tests = name.empty() && test.contains("status") && !test.contains("line");
      entries.push_back({.name = outside_tests ? "" : prefix + name,
                         .state = state_of(test),
                         .failure = first_message(test, "failures", "failure"),
                         .skip_message = first_message(test, "skipped", "message").value_or("")});
    }
  }
  return entries;
}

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

std::optional<std::vector<GtestEntry>> read_gtest_report(const std::filesystem::path& path) {
  return read_report(path, gtest_entries);
}

std::optional<std::vector<BenchmarkRow>> read_benchmark_report(const std::filesystem::path& path) {
  return read_report(path, benchmark_rows);
}

}  // namespace caseprof::suites
