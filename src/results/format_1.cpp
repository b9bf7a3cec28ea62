#include "results/format_1.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/sample_types.hpp"

namespace caseprof::results {
namespace {

std::vector<profile::Metric> released_metrics(const ProfileSummary& summary) {
  using formats::sample_type;
  if (summary.profiler == "calls") return {sample_type("calls", "count"), sample_type("time", "nanoseconds")};
  if (summary.profiler != "heap") return {sample_type(summary.metric, summary.unit)};
  return {sample_type("alloc_objects", "count"), sample_type("alloc_space", "bytes"),
          sample_type("inuse_objects", "count"), sample_type("inuse_space", "bytes"),
          sample_type("peak_space", "bytes")};
}

profile::Meaning released_meaning(const std::string& figure) {
  using profile::Growth;
  if (figure == "task-clock" || figure == "dropped events") return {.growth = Growth::ignored};
  if (figure == "instructions" || figure == "span_time") return {};
  return {.growth = Growth::shown, .is_exact = figure == "spans" || figure == "marks"};
}

// The costs per iteration are the profile's, divided by this.
double released_iterations(const ProfileSummary& summary) {
  if (summary.per_iteration.empty()) return 0;
  const auto hottest =
      std::ranges::find(summary.per_iteration, summary.hottest_function, &IterationCost::function);
  if (hottest != summary.per_iteration.end() && hottest->self_ns > 0)
    return static_cast<double>(summary.hottest_self) / hottest->self_ns;
  // Without a sample, all of it is unsampled time.
  const double iteration_ns = summary.per_iteration.front().self_ns;
  return iteration_ns > 0 ? static_cast<double>(summary.total) / iteration_ns : 0;
}

std::optional<double> released_fixed_iterations(const CaseRecord& record) {
  static const RE2 settings(
      R"(/iterations:(\d+)(?:/repeats:\d+)?(?:/process_time)?(?:/(?:real|manual)_time)?(?:/threads:(\d{1,9}))?$)",
      RE2::Latin1);
  constexpr double most_for_memory_manager = 16;
  double each = 0;
  std::string threads;
  if (!RE2::PartialMatch(record.id.name, settings, &each, &threads)) return std::nullopt;
  const double least = each * (threads.empty() ? 1 : std::stod(threads));
  double iterations = 0;
  for (const BenchmarkResult& row : record.benchmark) {
    if (!row.aggregate.empty()) continue;
    const auto reported = static_cast<double>(row.iterations);
    if (reported < least || reported >= 2 * least) return std::nullopt;
    iterations += reported;
    if (row.counters.contains("allocs_per_iter") && row.counters.contains("max_bytes_used"))
      iterations += std::min(each, most_for_memory_manager);
  }
  return iterations > 0 ? std::optional(iterations) : std::nullopt;
}

}  // namespace

Notice notice_of_old_warning(std::string sentence) {
  // Those that behaviour depends on. They are words of the past, and do not follow notice_table.cpp.
  constexpr auto old_starts = std::to_array<std::pair<std::string_view, NoticeCode>>({
      {"Too few samples", NoticeCode::few_samples},
      {"Allocations were only partly observed", NoticeCode::incomplete},
      {"Some calls were not counted", NoticeCode::incomplete},
  });
  for (const auto& [start, code] : old_starts) {
    if (sentence.starts_with(start)) return notice(code, std::move(sentence));
  }
  return notice(NoticeCode::other, std::move(sentence));
}

// The facts of a sum of rounds cannot be told, but only those of its rounds are used.
void supply_facts(CaseRecord& record) {
  for (ProfileSummary& summary : record.profiles) {
    if (summary.has_stacks()) summary.metrics = released_metrics(summary);
    summary.iterations = released_iterations(summary);
    for (Figure& figure : summary.figures) figure.meaning = released_meaning(figure.name);
  }
  record.facts.is_named_after_file = record.framework == "command";
  record.facts.runs_share_process = record.framework == "gtest" && record.runs > 1;
  if (record.benchmark.empty()) return;
  if (record.framework == "catch2") {
    record.facts.goes_by_real_time = true;
    if (record.benchmark.back().aggregate.empty()) number_namesakes(record.benchmark);
    return;
  }
  static const RE2 real_clock(R"(/(real|manual)_time(/threads:\d+)?$)", RE2::Latin1);
  record.facts.goes_by_real_time =
      RE2::PartialMatch(record.id.name, real_clock) || std::isnan(record.benchmark.front().cpu_time_ns);
  record.facts.fixed_iterations = released_fixed_iterations(record);
}

}  // namespace caseprof::results
