#include "capture/profile_files.hpp"

#include <algorithm>
#include <functional>

#include "capture/builtins.hpp"
#include "capture/hot_source.hpp"
#include "capture/hot_spot.hpp"
#include "formats/writers.hpp"
#include "os/files.hpp"
#include "os/parallel.hpp"
#include "profile/fold.hpp"
#include "profile/thread_groups.hpp"
#include "profile/totals.hpp"

namespace caseprof::capture {
namespace {

std::vector<profile::FunctionTotal> hottest_candidates(const profile::Profile& profile) {
  // Nearly every allocation of a C++ program is made by the same few functions of its standard library.
  const bool is_heap = profile.metrics()[profile.default_metric].unit == "bytes";
  return is_heap ? profile::function_totals(profile::fold_into_callers(profile, is_builtin),
                                            profile.default_metric)
                 : profile::function_totals(profile, profile.default_metric);
}

void summarize(const profile::Profile& profile, results::ProfileSummary& summary) {
  const profile::Metric& metric = profile.metrics()[profile.default_metric];
  summary.metric = metric.name;
  summary.unit = metric.unit;
  summary.total = profile.total(profile.default_metric);
  if (profile::is_viewed_by_thread(profile)) return find_main_thread_hot_spot(profile, summary);
  for (const profile::FunctionTotal& function : hottest_candidates(profile)) {
    if (function.name == profile::unsampled_frame || function.self == 0) continue;
    summary.hottest_function = function.name;
    summary.hottest_self = function.self;
    break;
  }
}

}  // namespace

void store_profile(const std::filesystem::path& case_folder, const profile::Profile& profile,
                   const std::string& title, const Choice& choice, results::ProfileSummary& summary) {
  std::vector<std::string> names;
  std::vector<std::function<void()>> tasks;
  for (const formats::Writer& writer : formats::writers()) {
    if (!writer.is_always_stored && std::ranges::count(choice.extra_formats, writer.name) == 0) continue;
    const auto file = case_folder / names.emplace_back(summary.profiler + std::string(writer.extension));
    tasks.emplace_back([&, file, write = writer.write] { os::write_file(file, write(profile, title)); });
  }
  tasks.emplace_back([&] { summarize(profile, summary); });
  if (choice.keeps_source)
    tasks.emplace_back([&] { store_hot_source(case_folder, summary.profiler, profile); });

  // For a small profile, a thread would cost more than it saves.
  constexpr std::size_t many_stacks = 20'000;
  os::in_parallel(tasks.size(), profile.stacks().size() > many_stacks ? 1 : tasks.size(),
                  [&tasks](std::size_t index) { tasks[index](); });
  summary.files.insert(summary.files.begin(), names.begin(), names.end());
}

}  // namespace caseprof::capture
