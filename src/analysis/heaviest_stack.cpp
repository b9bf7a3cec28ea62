#include "analysis/heaviest_stack.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/names.hpp"
#include "analysis/own_code.hpp"
#include "text/quantity.hpp"

namespace caseprof::analysis {
namespace {

// Without lines and threads.
profile::Profile costs_by_functions(const profile::Profile& source, std::span<const std::int64_t> costs) {
  profile::Profile named({profile::Metric{"cost", ""}});
  std::vector<profile::FrameId> frames;
  for (const profile::Function& function : source.functions())
    frames.push_back(named.intern(profile::Frame{named.intern(function)}));
  std::vector<profile::StackId> stacks(costs.size());
  for (std::size_t index = 1; index < costs.size(); ++index) {
    const profile::Stack& stack = source.stacks()[index];
    stacks[index] = named.push(stacks[profile::index_of(stack.caller)],
                               frames[profile::index_of(source[stack.frame].function)]);
    if (costs[index] > 0) named.add({stacks[index]}, {costs[index]});
  }
  return named;
}

}  // namespace

std::string describe_heaviest_stack(const profile::Profile& profile, std::span<const std::int64_t> costs) {
  constexpr std::size_t frames_named = 8;
  constexpr std::size_t columns_per_frame = 60;
  const profile::Profile named = own_code_of(costs_by_functions(profile, costs), Waits::named);
  const auto name_of = [&named](profile::FrameId frame) -> const std::string& {
    return named[named[frame].function].name;
  };
  profile::StackId heaviest = profile::StackId::empty;
  std::int64_t cost = 0;
  for (std::size_t index = 0; index < named.samples().size(); ++index) {
    const profile::StackId stack = named.samples()[index].stack;
    if (named.values(index)[0] <= cost || is_incidental(name_of(named[stack].frame))) continue;
    heaviest = stack;
    cost = named.values(index)[0];
  }
  if (cost == 0) return "";
  const std::vector<profile::FrameId> frames = named.frames_of(heaviest);
  std::vector<std::string> names(frames.size() > frames_named ? 1 : 0, "...");
  for (const profile::FrameId frame : std::span(frames).last(std::min(frames.size(), frames_named)))
    names.push_back(short_name(name_of(frame), columns_per_frame));
  return fmt::format("Heaviest stack, with {}: {}",
                     text::format_share(static_cast<double>(cost), static_cast<double>(named.total(0))),
                     fmt::join(names, " > "));
}

}  // namespace caseprof::analysis
