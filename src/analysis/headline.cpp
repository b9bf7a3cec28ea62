#include "analysis/headline.hpp"

#include <numeric>

#include "analysis/main_thread.hpp"
#include "analysis/names.hpp"
#include "analysis/own_code.hpp"
#include "profile/thread_groups.hpp"
#include "profile/totals.hpp"

namespace caseprof::analysis {
namespace {

constexpr std::size_t most_costs_listed = 8;
// With fewer, a function's cost is uncertain by over two thirds at two standard deviations.
constexpr std::int64_t telling_samples = 8;

}  // namespace

void summarize(const profile::Profile& profile, const profile::Profile& own,
               results::ProfileSummary& summary) {
  const profile::Metric& metric = profile.metrics()[profile.default_metric];
  summary.metrics = profile.metrics();
  summary.metric = metric.name;
  summary.unit = metric.unit;
  summary.total = profile.total(profile.default_metric);

  const std::vector<std::int64_t> self = measured_by_stack(own, own.default_metric);
  if (profile::is_viewed_by_thread(own)) summary.main_thread_total = std::reduce(self.begin(), self.end());
  std::vector<std::string_view> names;
  for (const profile::Function& function : own.functions()) names.emplace_back(function.name);
  for (const profile::FunctionTotal& function : profile::function_totals(own, self, names)) {
    if (function.self <= 0 || summary.costs.size() == most_costs_listed) break;
    if (is_incidental(function.name)) continue;
    summary.costs.push_back(
        {is_wait(function.name) ? bare_name(function.name) : function.name, function.self});
  }
  if (summary.costs.empty()) return;
  const results::FunctionCost& hottest = summary.costs.front();
  // A wait is timed, not sampled.
  if (summary.sampling && !is_wait(hottest.function) && hottest.self < telling_samples * profile.period)
    return;
  summary.hottest_function = hottest.function;
  summary.hottest_self = hottest.self;
}

const results::ProfileSummary* leading_profile(const results::CaseRecord& record) {
  const bool mostly_waits = 2 * record.cpu_ns() < record.wall_ns;
  const results::ProfileSummary* leading = nullptr;
  for (const results::ProfileSummary& summary : record.profiles) {
    if (summary.hottest_function.empty() || !summary.headline.empty()) continue;
    // A count rests on no samples.
    if (leading == nullptr || (summary.counts && !leading->main_thread_total) ||
        (mostly_waits && summary.main_thread_total))
      leading = &summary;
  }
  return leading;
}

}  // namespace caseprof::analysis
