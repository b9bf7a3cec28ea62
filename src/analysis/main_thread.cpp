#include "analysis/main_thread.hpp"

#include <algorithm>

#include "profile/stack_walk.hpp"
#include "profile/thread_groups.hpp"

namespace caseprof::analysis {
namespace {

template <typename Visit>
void for_other_threads(const profile::Profile& profile, Visit visit) {
  if (!profile::is_viewed_by_thread(profile)) return;
  const profile::ThreadGroups groups = profile::group_threads(profile);
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    if (groups.of_thread[profile::index_of(profile.samples()[index].thread)] != 0) visit(index);
  }
}

}  // namespace

std::vector<std::int64_t> measured_by_stack(const profile::Profile& profile, std::size_t metric) {
  std::vector<std::int64_t> self = profile::self_by_stack(profile, metric);
  for_other_threads(profile, [&](std::size_t index) {
    self[profile::index_of(profile.samples()[index].stack)] -= profile.values(index)[metric];
  });
  return self;
}

void keep_measured_threads(profile::Profile& profile) {
  std::vector<std::int64_t> change(profile.metrics().size());
  for_other_threads(profile, [&](std::size_t index) {
    std::ranges::transform(profile.values(index), change.begin(), std::negate());
    profile.add(profile.samples()[index], change);
  });
}

}  // namespace caseprof::analysis
