#include "analysis/main_thread.hpp"

#include <algorithm>

#include "analysis/roles.hpp"
#include "profile/fold.hpp"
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

profile::Profile led_by_case_thread(profile::Profile profile) {
  const auto is_main = [](const profile::Thread& thread) { return thread.tid == thread.pid; };
  if (!profile::is_viewed_by_thread(profile) || std::ranges::all_of(profile.threads(), is_main))
    return profile;
  const std::vector<Role> roles = roles_of(profile);
  std::vector<bool> is_under_runner(profile.stacks().size());
  for (std::size_t index = 1; index < is_under_runner.size(); ++index) {
    const auto& [caller, frame] = profile.stacks()[index];
    const profile::Function& function = profile[profile[frame].function];
    is_under_runner[index] = is_under_runner[profile::index_of(caller)] ||
                             (roles[profile::index_of(profile[frame].function)] == Role::runner &&
                              function.module != profile::python_module);
  }
  std::vector<bool> runs_case(profile.threads().size());
  for (const profile::Sample& sample : profile.samples()) {
    if (is_under_runner[profile::index_of(sample.stack)] && !is_main(profile[sample.thread]))
      runs_case[profile::index_of(sample.thread)] = true;
  }
  if (std::ranges::count(runs_case, true) == 0) return profile;

  profile::Profile led = profile.empty_copy();
  const std::vector<profile::StackId> stacks = profile::copy_stacks(profile, led);
  for (const bool leads : {true, false}) {
    for (std::size_t index = 0; index < profile.samples().size(); ++index) {
      const profile::Sample& sample = profile.samples()[index];
      if (runs_case[profile::index_of(sample.thread)] != leads) continue;
      profile::Thread thread = profile[sample.thread];
      // The threads that it starts inherit its name, and would be counted with it.
      if (leads) thread.thread_name = "[the test]";
      led.add({stacks[profile::index_of(sample.stack)], led.intern(thread)}, profile.values(index));
    }
  }
  return led;
}

void keep_measured_threads(profile::Profile& profile) {
  std::vector<std::int64_t> change(profile.metrics().size());
  for_other_threads(profile, [&](std::size_t index) {
    std::ranges::transform(profile.values(index), change.begin(), std::negate());
    profile.add(profile.samples()[index], change);
  });
}

}  // namespace caseprof::analysis
