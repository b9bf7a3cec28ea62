#include "capture/per_iteration.hpp"

#include "analysis/own_code.hpp"
#include "compare/benchmark_facts.hpp"
#include "profile/totals.hpp"

namespace caseprof::capture {
namespace {

constexpr std::size_t functions_listed = 10;

}  // namespace

void add_costs_per_iteration(double iterations, const std::vector<results::BenchmarkResult>& reported,
                             profile::Profile& profile, results::ProfileSummary& summary) {
  const auto metric = profile.find_metric("cpu");
  const double iteration_ns = compare::mean_reported_cpu_ns(reported);
  if (!metric || !(iteration_ns > 0) || profile.total(*metric) <= 0) return;
  profile.iterations =
      iterations > 0 ? iterations : static_cast<double>(profile.total(*metric)) / iteration_ns;
  const profile::Profile own = analysis::own_code_of(profile, analysis::Waits::merged);
  for (const profile::FunctionTotal& function : profile::function_totals(own, *metric)) {
    if (function.self == 0 || summary.per_iteration.size() == functions_listed) break;
    summary.per_iteration.push_back({function.name, static_cast<double>(function.self) / profile.iterations,
                                     static_cast<double>(function.inclusive) / profile.iterations});
  }
}

}  // namespace caseprof::capture
