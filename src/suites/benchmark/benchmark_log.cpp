#include "suites/benchmark/benchmark_log.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "suites/local_number.hpp"

namespace caseprof::suites {
namespace {

struct LoggedRun {
  std::int64_t iterations = 0;  // of each thread
  double cpu_seconds = 0;
  double real_seconds = 0;
};

const RE2& loop_start() {
  static const RE2 line(R"(-- LOG\(2\): Running (.*) for (\d.*)\n)", RE2::Latin1);
  return line;
}

// As the console and CSV reporters, and those derived from them, print it.
bool find_printed_stop(const std::string& output, BenchmarkRow& row) {
  static const RE2 error(R"((?:ERROR OCCURRED: '|",,,,,,,,true,")(.*)['"])", RE2::Latin1);
  static const RE2 skip(R"((?:SKIPPED: '|",,,,,,,,false,")(.*)['"])", RE2::Latin1);
  std::string message;
  if (RE2::PartialMatch(output, error, &message)) {
    row.error = message;
  } else if (RE2::PartialMatch(output, skip, &message)) {
    row.skip_message = message;
  }
  return row.error || row.skip_message;
}

}  // namespace

bool has_benchmark_log(const std::string& output) {
  return output.find("-- LOG(2): Running ") != std::string::npos;
}

std::optional<std::vector<BenchmarkRow>> read_benchmark_log(const std::string& output,
                                                            const std::string& name,
                                                            const LoggedBenchmark& expected) {
  static const RE2 end(R"(-- LOG\(2\): Ran in ([^/\n]+)/(.+)\n)", RE2::Latin1);
  std::vector<LoggedRun> runs;
  re2::StringPiece rest(output);
  for (std::string logged, count; RE2::FindAndConsume(&rest, loop_start(), &logged, &count);) {
    if (logged != name) return {{{.case_name = logged}}};
    std::string cpu;
    std::string real;
    if (!RE2::FindAndConsume(&rest, end, &cpu, &real)) return std::nullopt;
    const LoggedRun run{local_integer(count), local_fraction(cpu), local_fraction(real)};
    // Calibration changes the count each time, and repetitions keep it.
    if (!runs.empty() && runs.back().iterations != run.iterations) runs.clear();
    runs.push_back(run);
  }

  std::vector<BenchmarkRow> rows;
  BenchmarkRow row{.case_name = name, .threads = expected.threads};
  if (find_printed_stop(output, row)) return {{row}};
  for (const LoggedRun& run : runs) {
    const double seconds = std::max(run.cpu_seconds, run.real_seconds);
    if (seconds == 0 || (rows.empty() && seconds < expected.least_seconds)) {
      row.error = "it stopped early, as after SkipWithError, and only the program's own reporter says why";
      return {{row}};
    }
    const std::int64_t iterations = run.iterations * static_cast<std::int64_t>(expected.threads);
    const double to_ns = 1e9 / static_cast<double>(iterations);
    row.result = {.name = name,
                  .iterations = iterations,
                  .real_time_ns = run.real_seconds * to_ns,
                  .cpu_time_ns = run.cpu_seconds * to_ns};
    rows.push_back(row);
  }
  return rows;
}

std::vector<std::int64_t> logged_iterations(const std::string& output) {
  std::vector<std::int64_t> counts;
  re2::StringPiece rest(output);
  for (std::string count; RE2::FindAndConsume(&rest, loop_start(), nullptr, &count);)
    counts.push_back(local_integer(count));
  return counts;
}

std::string without_benchmark_log(std::string output) {
  static const RE2 line(R"(-- LOG\(\d\): .*\n)", RE2::Latin1);
  RE2::GlobalReplace(&output, line, "");
  return output;
}

}  // namespace caseprof::suites
