#include "capture/hot_spot.hpp"

#include <map>

#include "capture/builtins.hpp"
#include "formats/short_names.hpp"
#include "profile/thread_groups.hpp"
#include "profilers/wall/thread_ledger.hpp"

namespace caseprof::capture {
namespace {

// Leaves room for the wait in a summary's column.
constexpr std::size_t waiting_caller_columns = 34;

// These say nothing about the program.
bool is_incidental(std::string_view leaf) {
  return leaf == profile::unsampled_frame || leaf == profilers::runnable_frame ||
         leaf == record::recorder_wait_frame;
}

std::string spot_name(const profile::Profile& profile, profile::StackId stack) {
  const auto function_of = [&profile](profile::StackId at) -> const profile::Function& {
    return profile[profile[profile[at].frame].function];
  };
  const profile::Function& leaf = function_of(stack);
  const bool is_wait = leaf.module.empty() && leaf.name.starts_with('[');
  if (!is_wait || is_incidental(leaf.name)) return leaf.name;
  for (stack = profile[stack].caller; stack != profile::StackId::empty; stack = profile[stack].caller) {
    const profile::Function& caller = function_of(stack);
    if (!is_builtin(caller)) return formats::fit_name(caller.name, waiting_caller_columns) + " " + leaf.name;
  }
  return leaf.name;
}

}  // namespace

void find_main_thread_hot_spot(const profile::Profile& profile, results::ProfileSummary& summary) {
  const profile::ThreadGroups groups = profile::group_threads(profile);
  std::map<std::string, std::int64_t> totals;
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    const profile::Sample& sample = profile.samples()[index];
    if (groups.of_thread[profile::index_of(sample.thread)] == 0)
      totals[spot_name(profile, sample.stack)] += profile.values(index)[profile.default_metric];
  }
  std::int64_t whole = 0;
  for (const auto& [name, total] : totals) {
    whole += total;
    if (total <= summary.hottest_self || is_incidental(name)) continue;
    summary.hottest_function = name;
    summary.hottest_self = total;
  }
  summary.main_thread_total = whole;
}

}  // namespace caseprof::capture
