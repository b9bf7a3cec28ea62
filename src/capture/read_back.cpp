#include "capture/read_back.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/pprof.hpp"
#include "formats/wanted_function.hpp"
#include "os/error.hpp"
#include "profile/call_graph.hpp"
#include "results/case_record.hpp"

namespace caseprof::capture {
namespace {

std::int64_t total_of(const profile::Profile& profile, std::size_t metric, const std::string& function,
                      bool self_only) {
  std::vector<bool> function_matches;
  for (const profile::Function& candidate : profile.functions())
    function_matches.push_back(formats::WantedFunction(function).matches(candidate.name));
  std::vector<bool> stack_counts{false};
  for (const profile::Stack& stack : std::span(profile.stacks()).subspan(1)) {
    stack_counts.push_back(function_matches[profile::index_of(profile[stack.frame].function)] ||
                           (!self_only && stack_counts[profile::index_of(stack.caller)]));
  }
  std::int64_t total = 0;
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    if (stack_counts[profile::index_of(profile.samples()[index].stack)])
      total += profile.values(index)[metric];
  }
  return total;
}

// A number that a test asserts on has no room for a warning beside it.
void require_whole(const profile::Profile& profile, std::size_t metric, bool needs_callers) {
  for (const std::string& note : profile.notes) {
    if (results::says_counts_are_low(note)) throw os::Error(note);
  }
  constexpr std::int64_t notable_one_in = 20;
  if (needs_callers &&
      notable_one_in * total_of(profile, metric, std::string(profile::truncated_frame), false) >
          profile.total(metric)) {
    throw os::Error(
        "over 5% of its stacks are truncated, so a function's inclusive cost would be too low. Read its "
        "own cost or the total, and see the section's warnings for the cause.");
  }
}

}  // namespace

std::int64_t read_back(const StoredSection& section, const std::string& metric, const std::string& function,
                       bool self_only) {
  // The calls of a function are those made to it, not by it.
  self_only = self_only || metric == profile::calls_metric;
  std::string recorded;
  for (const std::string& pprof : section.pprofs) {
    const profile::Profile profile = formats::read_pprof(pprof);
    if (const auto index = profile.find_metric(metric)) {
      require_whole(profile, *index, !function.empty() && !self_only);
      return function.empty() ? profile.total(*index) : total_of(profile, *index, function, self_only);
    }
    for (const profile::Metric& other : profile.metrics())
      recorded += (recorded.empty() ? "" : ", ") + other.name;
  }
  std::string advice = section.missing.empty() ? " Add its profiler to the section's options." : "";
  for (const std::string& reason : section.missing) advice += " " + reason;
  throw os::Error(fmt::format("'{}' was not recorded (it has {}).{}", metric,
                              recorded.empty() ? "no metric" : recorded, advice));
}

}  // namespace caseprof::capture
