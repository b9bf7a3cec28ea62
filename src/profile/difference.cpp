#include "profile/difference.hpp"

#include <algorithm>

namespace caseprof::profile {
namespace {

Profile by_names_alone(const Profile& profile) {
  Profile named = profile.empty_copy();
  std::vector<FrameId> frames;
  for (const Function& function : profile.functions()) {
    const std::string module = function.module == kernel_module ? function.module : "";
    frames.push_back(named.intern(Frame{named.intern(Function{function.name, "", module})}));
  }
  std::vector<StackId> stacks{StackId::empty};
  for (const Stack& stack : std::span(profile.stacks()).subspan(1))
    stacks.push_back(
        named.push(stacks[index_of(stack.caller)], frames[index_of(profile[stack.frame].function)]));
  for (std::size_t index = 0; index < profile.samples().size(); ++index)
    named.add({stacks[index_of(profile.samples()[index].stack)]}, profile.values(index));
  return named;
}

}  // namespace

bool is_difference(const Profile& profile, std::size_t metric) {
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    if (profile.values(index)[metric] < 0) return true;
  }
  return false;
}

bool has_differences(const Profile& profile) {
  for (std::size_t metric = 0; metric < profile.metrics().size(); ++metric) {
    if (is_difference(profile, metric)) return true;
  }
  return false;
}

Profile split_differences(const Profile& profile) {
  const Profile net = by_names_alone(profile);
  Profile split = net.empty_copy();
  std::vector<Metric> metrics;
  std::vector<std::pair<std::size_t, int>> sources;  // of each new metric: the old one, and its sign
  for (std::size_t index = 0; index < net.metrics().size(); ++index) {
    const auto& [name, unit, meaning] = net.metrics()[index];
    const bool is_signed = is_difference(profile, index);
    if (index == net.default_metric) split.default_metric = metrics.size();
    metrics.push_back(is_signed ? Metric{name + "_increase", unit} : Metric{name, unit, meaning});
    sources.emplace_back(index, 1);
    if (!is_signed) continue;
    metrics.push_back({name + "_decrease", unit});
    sources.emplace_back(index, -1);
    split.notes.push_back("A difference of two profiles: the negative values of " + name + " are in " +
                          metrics.back().name + ".");
  }
  split.set_metrics(std::move(metrics));
  // In the same order, so that the ids are the same.
  for (const Function& function : net.functions()) split.intern(function);
  for (const Frame& frame : net.frames()) split.intern(frame);
  for (const Stack& stack : std::span(net.stacks()).subspan(1)) split.push(stack.caller, stack.frame);
  std::vector<std::int64_t> values;
  for (std::size_t index = 0; index < net.samples().size(); ++index) {
    values.clear();
    for (const auto& [metric, sign] : sources)
      values.push_back(std::max<std::int64_t>(sign * net.values(index)[metric], 0));
    split.add(net.samples()[index], values);
  }
  return split;
}

}  // namespace caseprof::profile
