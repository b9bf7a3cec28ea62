#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "suites/benchmark/benchmark_report.hpp"

// With --v=2, Google Benchmark logs each run of a loop itself, whichever reporters `main` has given it.
namespace caseprof::suites {

struct LoggedBenchmark {
  std::size_t threads = 1;
  // What a run that is not cut short takes at least; zero if its iterations are fixed.
  double least_seconds = 0;
};

bool has_benchmark_log(const std::string& output);

// Of each thread, in every loop that was run.
std::vector<std::int64_t> logged_iterations(const std::string& output);
std::string without_benchmark_log(std::string output);

// The rows of the last benchmark, or one row for the first whose name differs. They have no label or
// counters. Nothing if a run did not end. `output` also has what the reporters wrote.
std::optional<std::vector<BenchmarkRow>> read_benchmark_log(const std::string& output,
                                                            const std::string& name,
                                                            const LoggedBenchmark& expected);

}  // namespace caseprof::suites
