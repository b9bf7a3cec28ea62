#include "capture/per_iteration.hpp"

#include "profile/totals.hpp"

namespace caseprof::capture {
namespace {

constexpr std::size_t functions_listed = 10;

// Zero if nothing was reported.
double mean_cpu_time_ns(const std::vector<results::BenchmarkResult>& reported) {
  double sum_ns = 0;
  int count = 0;
  for (const results::BenchmarkResult& row : reported) {
    if (!row.aggregate.empty() && row.aggregate != "mean") continue;
    sum_ns += row.cpu_time_ns;
    ++count;
  }
  return count > 0 ? sum_ns / count : 0;
}

}  // namespace

void add_costs_per_iteration(const std::vector<results::BenchmarkResult>& reported, profile::Profile& profile,
                             results::ProfileSummary& summary) {
  const auto metric = profile.find_metric("cpu");
  const double iteration_ns = mean_cpu_time_ns(reported);
  if (!metric || !(iteration_ns > 0) || profile.total(*metric) <= 0) return;
  profile.iterations = static_cast<double>(profile.total(*metric)) / iteration_ns;
  for (const profile::FunctionTotal& function : profile::function_totals(profile, *metric)) {
    if (function.self == 0 || summary.per_iteration.size() == functions_listed) break;
    summary.per_iteration.push_back({function.name, static_cast<double>(function.self) / profile.iterations,
                                     static_cast<double>(function.inclusive) / profile.iterations});
  }
}

}  // namespace caseprof::capture
