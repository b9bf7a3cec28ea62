#include "sections/read_back.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "analysis/heaviest_stack.hpp"
#include "analysis/own_code.hpp"
#include "formats/pprof.hpp"
#include "os/error.hpp"
#include "profile/call_graph.hpp"
#include "profile/stack_walk.hpp"
#include "record/blocked/system_calls.hpp"
#include "results/case_record.hpp"

namespace caseprof::sections {
namespace {

std::int64_t sum_of(const std::vector<std::int64_t>& costs) {
  return std::reduce(costs.begin(), costs.end());
}

std::int64_t truncated_total(const profile::Profile& profile, std::size_t metric) {
  const formats::WantedFunction marker{std::string(profile::truncated_frame)};
  return sum_of(profile::costs_of_functions(profile, profile::self_by_stack(profile, metric),
                                            marker.matches_in(profile), profile::Extent::inclusive));
}

// With the metric that was asked for as its default.
struct AskedProfile {
  profile::Profile profile;
  const results::Notices& notices;
};

// A number that a test asserts on has no room for a warning beside it.
void require_whole(const AskedProfile& asked, bool needs_callers) {
  if (const results::Notice* gap = find_notice(asked.notices, results::NoticeCode::incomplete))
    throw os::Error(sentence_of(*gap));
  const profile::Profile& profile = asked.profile;
  const std::size_t metric = profile.default_metric;
  constexpr std::int64_t notable_one_in = 20;
  if (needs_callers && notable_one_in * truncated_total(profile, metric) > profile.total(metric)) {
    throw os::Error(
        "over 5% of its stacks are truncated, so a function's inclusive cost would be too low. Read its "
        "own cost or the total, and see the section's warnings for the cause.");
  }
}

// A frame that says what a thread was doing, or what is unknown.
bool is_marker_frame(std::string_view name) {
  constexpr auto markers = std::to_array<std::string_view>(
      {profile::truncated_frame, profile::unsampled_frame, profile::no_stack_frame, profile::kernel_module,
       "[generated code]", "[stopped]", "[blocked]", "[caseprof]", "[runnable]", "[signal]", "[deeper calls]",
       "[GIL]", record::mutex_frame, record::condition_frame, record::join_frame,
       profile::unseen_holder_frame, profile::other_process_frame});
  constexpr std::int64_t system_call_count = 512;
  for (std::int64_t call = -1; call < system_call_count; ++call) {
    if (record::wait_frame(call) == name) return true;
  }
  return std::ranges::count(markers, name) > 0;
}

bool is_allocator(const std::string& name) {
  constexpr auto of_c =
      std::to_array<std::string_view>({"malloc", "calloc", "realloc", "reallocarray", "aligned_alloc",
                                       "posix_memalign", "memalign", "valloc", "pvalloc", "free"});
  return std::ranges::count(of_c, name) > 0 || name.starts_with("operator new") ||
         name.starts_with("operator delete");
}

// Zero must mean that the function did not run, or an assertion on it could never fail.
void require_observable(const profile::Profile& profile, const formats::WantedFunction& wanted,
                        const ReadBack& asked, bool folds_builtins) {
  const bool counts_calls = profile.find_metric(profile::Counts::calls).has_value();
  if (asked.is_defined || is_marker_frame(wanted.text())) return;
  const profile::Function function = asked.program().require(
      wanted, counts_calls ? symbols::Observed::by_hooks : symbols::Observed::on_stacks);
  if (profile.find_metric("alloc_space") && is_allocator(function.name)) {
    throw os::Error(fmt::format(
        "heap stacks end at the caller of '{}'. Read that function, or the section's total.", wanted.text()));
  }
  if (folds_builtins && analysis::is_builtin(function)) {
    throw os::Error(
        fmt::format("the cost of '{}' is folded into its callers. Keep the built-in functions to read it.",
                    wanted.text()));
  }
}

AskedProfile profile_with(const StoredSection& section, const std::string& metric) {
  std::string recorded;
  std::string advice;
  for (const StoredSection::Part& part : section.parts) {
    if (!part.pprof) {
      if (!part.notices.empty()) advice += " " + sentence_of(part.notices.front());
      continue;
    }
    profile::Profile profile = formats::read_pprof(*part.pprof);
    if (const auto index = metric.empty() ? profile.default_metric : profile.find_metric(metric)) {
      profile.default_metric = *index;
      return {std::move(profile), part.notices};
    }
    for (const profile::Metric& other : profile.metrics())
      recorded += (recorded.empty() ? "" : ", ") + other.name;
  }
  if (advice.empty()) advice = " Add its profiler to the section's options.";
  throw os::Error(fmt::format("'{}' was not recorded (it has {}).{}", metric,
                              recorded.empty() ? "no metric" : recorded, advice));
}

profile::Extent extent_in(const profile::Profile& profile, const ReadBack& asked) {
  // The calls of a function are those made to it, not by it.
  return profile.metrics()[profile.default_metric].meaning.counts == profile::Counts::calls
             ? profile::Extent::self
             : asked.extent;
}

std::vector<std::int64_t> costs_by_stack(const profile::Profile& profile, const ReadBack& asked,
                                         bool folds_builtins) {
  std::vector<std::int64_t> costs = profile::self_by_stack(profile, profile.default_metric);
  if (asked.function.empty()) return costs;
  const formats::WantedFunction wanted(asked.function);
  const std::vector<bool> matching = wanted.matches_in(profile);
  if (std::find(matching.begin(), matching.end(), true) == matching.end())
    require_observable(profile, wanted, asked, folds_builtins);
  return profile::costs_of_functions(profile, std::move(costs), matching, extent_in(profile, asked));
}

}  // namespace

std::int64_t read_total(const StoredSection& section, const ReadBack& asked) {
  const AskedProfile found = profile_with(section, asked.metric);
  const profile::Profile& profile = found.profile;
  require_whole(found, !asked.function.empty() && extent_in(profile, asked) == profile::Extent::inclusive);
  return sum_of(costs_by_stack(profile, asked, section.folds_builtins));
}

std::string read_heaviest_stack(const StoredSection& section, const ReadBack& asked) {
  const profile::Profile profile = profile_with(section, asked.metric).profile;
  const std::string text =
      analysis::describe_heaviest_stack(profile, costs_by_stack(profile, asked, section.folds_builtins));
  return text.empty() ? "No stack has any of this cost." : text;
}

}  // namespace caseprof::sections
