#include "analysis/per_iteration.hpp"

#include <map>

#include "analysis/own_code.hpp"
#include "profile/totals.hpp"

namespace caseprof::analysis {
namespace {

constexpr std::size_t functions_listed = 10;

}  // namespace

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

std::vector<std::vector<results::BenchmarkResult>> rows_by_benchmark(
    const std::vector<results::BenchmarkResult>& rows, std::string_view aggregate) {
  std::vector<std::vector<results::BenchmarkResult>> groups;
  std::map<std::pair<std::string_view, int>, std::size_t> places;
  for (const results::BenchmarkResult& row : rows) {
    if (row.aggregate != aggregate) continue;
    const auto [place, is_new] = places.try_emplace({row.name, row.occurrence}, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(row);
  }
  return groups;
}

void add_costs_per_iteration(double iterations, const std::vector<results::BenchmarkResult>& reported,
                             profile::Profile& profile, results::ProfileSummary& summary) {
  const auto metric = profile.find_metric(profile::Splits::cpu_time);
  const double iteration_ns = mean_reported_cpu_ns(reported);
  if (!metric || !(iterations > 0 || iteration_ns > 0) || profile.total(*metric) <= 0) return;
  summary.iterations = profile.iterations =
      iterations > 0 ? iterations : static_cast<double>(profile.total(*metric)) / iteration_ns;
  const profile::Profile own = own_code_of(profile, Waits::merged);
  for (const profile::FunctionTotal& function : profile::function_totals(own, *metric)) {
    if (function.self == 0 || summary.per_iteration.size() == functions_listed) break;
    summary.per_iteration.push_back({function.name, static_cast<double>(function.self) / profile.iterations,
                                     static_cast<double>(function.inclusive) / profile.iterations});
  }
}

}  // namespace caseprof::analysis
