#include "analysis/sum.hpp"

#include <algorithm>

#include "analysis/per_iteration.hpp"

namespace caseprof::analysis {
namespace {

void clear_metric(profile::Profile& profile, std::size_t metric) {
  std::vector<std::int64_t> change(profile.metrics().size());
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    change[metric] = -profile.values(index)[metric];
    profile.add(profile.samples()[index], change);
  }
}

std::optional<std::int64_t> joint_value(const results::Figure& one, const results::Figure& other) {
  if (!one.value || !other.value || one.meaning.adds == profile::Adds::never) return std::nullopt;
  return one.meaning.adds == profile::Adds::peak ? std::max(*one.value, *other.value)
                                                 : *one.value + *other.value;
}

void add_figures(std::vector<results::Figure>& totals, const std::vector<results::Figure>& others) {
  for (const results::Figure& figure : others) {
    const auto total = std::ranges::find(totals, figure.name, &results::Figure::name);
    if (total == totals.end()) {
      totals.push_back(figure);
    } else {
      total->value = joint_value(*total, figure);
    }
  }
}

results::BenchmarkResult median_row(std::vector<results::BenchmarkResult> rows) {
  std::ranges::sort(rows, {}, &results::BenchmarkResult::real_time_ns);
  const results::BenchmarkResult& below = rows[(rows.size() - 1) / 2];
  results::BenchmarkResult median = rows[rows.size() / 2];
  if (median.aggregate.empty()) median.name += "_median";
  median.aggregate = "median";
  median.iterations = std::ssize(rows);  // as in the framework's own aggregates
  median.real_time_ns = (median.real_time_ns + below.real_time_ns) / 2;
  median.cpu_time_ns = (median.cpu_time_ns + below.cpu_time_ns) / 2;
  return median;
}

}  // namespace

void add_execution(std::optional<profile::Profile>& total, profile::Profile other) {
  if (!total) {
    total = std::move(other);
    return;
  }
  for (std::size_t metric = 0; metric < other.metrics().size(); ++metric) {
    if (other.metrics()[metric].meaning.adds == profile::Adds::peak && other.metrics() == total->metrics())
      clear_metric(other.total(metric) > total->total(metric) ? *total : other, metric);
  }
  total->merge(other);
}

void add_usage(results::CaseRecord& total, const results::CaseRecord& other) {
  total.runs += other.runs;
  total.wall_ns += other.wall_ns;
  total.user_ns += other.user_ns;
  total.system_ns += other.system_ns;
  total.peak_memory_bytes = std::max(total.peak_memory_bytes, other.peak_memory_bytes);
  total.facts.runs_share_process |= other.facts.runs_share_process;
}

void add_summary(results::ProfileSummary& total, const results::ProfileSummary& other) {
  if (!other.metric.empty()) std::tie(total.metric, total.unit) = std::tie(other.metric, other.unit);
  total.total += other.total;
  add_notices(total.notices, other.notices);
  results::add_new_texts(total.distorted_by, other.distorted_by);
  add_figures(total.figures, other.figures);
  total.loop_iterations += other.loop_iterations;
  if (!total.counts) {
    total.counts = other.counts;
  } else if (other.counts) {
    std::ranges::copy(other.counts->totals, std::back_inserter(total.counts->totals));
  }
  if (other.own_runs) total.own_runs = total.own_runs.value_or(0) + *other.own_runs;
  if (!total.sampling) {
    total.sampling = other.sampling;
  } else if (other.sampling) {
    total.sampling->add_counts(*other.sampling);
  }
}

std::vector<results::BenchmarkResult> with_joint_medians(const std::vector<results::BenchmarkResult>& rows) {
  std::vector<results::BenchmarkResult> joint = rows;
  std::erase_if(joint, [](const results::BenchmarkResult& row) { return !row.aggregate.empty(); });
  for (auto& own : rows_by_benchmark(rows, joint.empty() ? "median" : ""))
    joint.push_back(median_row(std::move(own)));
  return joint;
}

}  // namespace caseprof::analysis
