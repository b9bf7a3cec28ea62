#include "profile/profile.hpp"

#include <algorithm>
#include <stdexcept>

namespace caseprof::profile {
namespace {

std::optional<std::size_t> first_metric(const std::vector<Metric>& metrics, auto is_wanted) {
  const auto found = std::ranges::find_if(metrics, is_wanted);
  if (found == metrics.end()) return std::nullopt;
  return found - metrics.begin();
}

}  // namespace

Profile::Profile(std::vector<Metric> metrics) : metrics_(std::move(metrics)) { threads_.intern({}); }

StackId Profile::push(StackId caller, std::string_view name) {
  return push(caller, intern(Frame{intern(Function{std::string(name)})}));
}

Profile Profile::empty_copy() const {
  Profile copy(metrics_);
  copy.default_metric = default_metric;
  copy.period = period;
  copy.duration_ns = duration_ns;
  copy.iterations = iterations;
  copy.notes = notes;
  return copy;
}

void Profile::add(Sample sample, std::span<const std::int64_t> values) {
  if (values.size() != metrics_.size()) throw std::invalid_argument("a sample needs one value per metric");
  const std::size_t first = index_of(samples_.intern(sample)) * metrics_.size();
  if (first == values_.size()) values_.resize(first + metrics_.size());
  for (std::size_t metric = 0; metric < values.size(); ++metric) values_[first + metric] += values[metric];
}

void Profile::merge(const Profile& other) {
  if (other.metrics_ != metrics_) throw std::invalid_argument("merged profiles need the same metrics");
  std::vector<FrameId> own_frames;
  own_frames.reserve(other.frames().size());
  for (const Frame& frame : other.frames()) {
    own_frames.push_back(intern(Frame{intern(other[frame.function]), frame.line, frame.inlined}));
  }
  std::vector<StackId> own_stacks{StackId::empty};
  for (const Stack& stack : std::span(other.stacks()).subspan(1)) {
    own_stacks.push_back(push(own_stacks[index_of(stack.caller)], own_frames[index_of(stack.frame)]));
  }
  for (std::size_t index = 0; index < other.samples().size(); ++index) {
    const Sample& sample = other.samples()[index];
    add({own_stacks[index_of(sample.stack)], intern(other[sample.thread])}, other.values(index));
  }
  duration_ns += other.duration_ns;
  iterations += other.iterations;
}

std::int64_t Profile::total(std::size_t metric) const {
  std::int64_t sum = 0;
  for (std::size_t index = metric; index < values_.size(); index += metrics_.size()) sum += values_[index];
  return sum;
}

std::optional<std::size_t> Profile::find_metric(std::string_view name) const {
  return first_metric(metrics_, [name](const Metric& metric) { return metric.name == name; });
}

std::optional<std::size_t> Profile::find_metric(Splits splits) const {
  return first_metric(metrics_, [splits](const Metric& metric) { return metric.meaning.splits == splits; });
}

std::optional<std::size_t> Profile::find_metric(Counts counts) const {
  return first_metric(metrics_, [counts](const Metric& metric) { return metric.meaning.counts == counts; });
}

std::vector<FrameId> Profile::frames_of(StackId stack) const {
  std::vector<FrameId> path;
  for (; stack != StackId::empty; stack = stacks_[stack].caller) path.push_back(stacks_[stack].frame);
  std::ranges::reverse(path);
  return path;
}

}  // namespace caseprof::profile
