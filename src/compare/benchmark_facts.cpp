#include "compare/benchmark_facts.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

namespace caseprof::compare {

double mean_reported_cpu_ns(const std::vector<results::BenchmarkResult>& rows) {
  double sum_ns = 0;
  int count = 0;
  for (const results::BenchmarkResult& row : rows) {
    if (!row.aggregate.empty() && row.aggregate != "mean") continue;
    sum_ns += row.cpu_time_ns;
    ++count;
  }
  return count > 0 ? sum_ns / count : 0;
}

double iterations_behind(const results::ProfileSummary& summary,
                         const std::vector<results::BenchmarkResult>& rows) {
  if (!summary.timed_loop_only) return 0;
  const auto hottest =
      std::ranges::find(summary.per_iteration, summary.hottest_function, &results::IterationCost::function);
  if (hottest != summary.per_iteration.end() && hottest->self_ns > 0)
    return static_cast<double>(summary.hottest_self) / hottest->self_ns;
  // Without a sample, all of it is unsampled time.
  const double iteration_ns =
      summary.per_iteration.empty() ? mean_reported_cpu_ns(rows) : summary.per_iteration.front().self_ns;
  return iteration_ns > 0 ? static_cast<double>(summary.total) / iteration_ns : 0;
}

// Google Benchmark ends a name with its settings, in a fixed order. What precedes them is the user's.
bool goes_by_real_time(const results::CaseRecord& record) {
  static const RE2 settings(R"(/(real|manual)_time(/threads:\d+)?$)", RE2::Latin1);
  return RE2::PartialMatch(record.id.name, settings) || std::isnan(record.benchmark.front().cpu_time_ns);
}

std::optional<double> fixed_iterations(const results::CaseRecord& record) {
  static const RE2 settings(
      R"(/iterations:(\d+)(?:/repeats:\d+)?(?:/process_time)?(?:/(?:real|manual)_time)?(?:/threads:(\d+))?$)",
      RE2::Latin1);
  constexpr std::int64_t most_for_memory_manager = 16;
  std::int64_t each = 0;
  std::string threads;
  if (!RE2::PartialMatch(record.id.name, settings, &each, &threads)) return std::nullopt;
  const double least = static_cast<double>(each) * (threads.empty() ? 1 : std::stod(threads));
  double iterations = 0;
  for (const results::BenchmarkResult& row : record.benchmark) {
    if (!row.aggregate.empty()) continue;
    // A last argument may be called "iterations" too. Batches may overshoot a fixed number.
    const auto reported = static_cast<double>(row.iterations);
    if (reported < least || reported >= 2 * least) return std::nullopt;
    iterations += reported;
    if (row.counters.contains("allocs_per_iter") && row.counters.contains("max_bytes_used"))
      iterations += static_cast<double>(std::min(each, most_for_memory_manager));
  }
  return iterations > 0 ? std::optional(iterations) : std::nullopt;
}

}  // namespace caseprof::compare
