#include "profilers/wall/thread_ledger.hpp"

#include <algorithm>
#include <cmath>

namespace caseprof::profilers {
namespace {

// With fewer, the running stacks say too little about where a thread was kept waiting for a CPU.
constexpr std::int64_t samples_to_place_runnable = 10;

std::int64_t portion(std::int64_t amount, std::int64_t part, std::int64_t whole) {
  return std::llround(static_cast<double>(amount) * (static_cast<double>(part) / static_cast<double>(whole)));
}

std::int64_t sum_of(const std::map<record::CallPath, std::int64_t>& weights) {
  std::int64_t sum = 0;
  for (const auto& [stack, weight] : weights) sum += weight;
  return sum;
}

// Each stack takes its share of what is left, so the rounding errors do not add up.
template <typename Take>
void share_out(std::int64_t amount, const std::map<record::CallPath, std::int64_t>& weights, Take take) {
  std::int64_t left = sum_of(weights);
  for (const auto& [stack, weight] : weights) {
    if (weight == 0) continue;
    const std::int64_t share = portion(amount, weight, left);
    take(stack, share);
    amount -= share;
    left -= weight;
  }
}

}  // namespace

void ThreadLedger::relabel(profile::ThreadId& last_of_source, profile::ThreadId label) {
  if (std::exchange(last_of_source, label) != label) label_ = label;
}

void ThreadLedger::add(const record::CpuSample& sample) {
  relabel(sampled_label_, sample.thread);
  on_cpu_[sample.stack] += sample.cpu_ns;
  ++cpu_samples_;
}

void ThreadLedger::add(const record::Stretch& stretch, std::int64_t start_ns, std::int64_t end_ns) {
  relabel(polled_label_, stretch.thread);
  const std::int64_t whole_ns = stretch.end_ns - stretch.start_ns;
  const std::int64_t inside_ns = end_ns - start_ns;
  life_ns_ += inside_ns;
  if (stretch.is_one_block) {
    surely_blocked_[stretch.at_start->stack] += inside_ns;
    return;
  }
  running_ns_ += portion(stretch.running_ns, inside_ns, whole_ns);
  runnable_ns_ += portion(stretch.runnable_ns, inside_ns, whole_ns);

  // A thread that has been woken looks blocked until it gets a CPU, and only then is its wait reported.
  const std::int64_t excess_ns = stretch.running_ns + stretch.runnable_ns - whole_ns;
  if (stretch.at_start && excess_ns > 0) {
    std::int64_t& blocked_ns = surely_blocked_[stretch.at_start->stack];
    blocked_ns -= std::min(blocked_ns, excess_ns);
  }

  // Each look stands for the nearer half, or for all if the other was outside the window.
  const bool starts_inside = start_ns == stretch.start_ns;
  const bool ends_inside = end_ns == stretch.end_ns;
  const std::int64_t weight_ns =
      std::min(starts_inside && ends_inside ? inside_ns / 2 : inside_ns, stretch.reach_ns);
  if (starts_inside && stretch.at_start) probably_blocked_[stretch.at_start->stack] += weight_ns;
  if (ends_inside && stretch.at_end) probably_blocked_[stretch.at_end->stack] += weight_ns;
}

std::int64_t ThreadLedger::settle(record::CallTree& tree, StackTotals& totals) const {
  const auto add = [&](record::CallPath stack, std::int64_t time_ns) {
    if (time_ns > 0) totals[{stack, label_}][0] += time_ns;
  };
  // A thread may start and end between two looks, and still be sampled.
  std::int64_t left_ns = life_ns_ > 0 ? life_ns_ : sum_of(on_cpu_);
  const auto fit = [&](const Weights& weights, std::int64_t reserved_ns) {
    const std::int64_t time_ns = std::clamp<std::int64_t>(left_ns - reserved_ns, 0, sum_of(weights));
    share_out(time_ns, weights, add);
    left_ns -= time_ns;
  };

  const std::int64_t runnable_ns = std::clamp<std::int64_t>(life_ns_ - running_ns_, 0, runnable_ns_);
  const Weights unplaced{{record::CallPath::empty, 1}};
  share_out(
      runnable_ns, cpu_samples_ >= samples_to_place_runnable ? on_cpu_ : unplaced,
      [&](record::CallPath stack, std::int64_t time_ns) { add(tree.push(stack, runnable_frame), time_ns); });
  left_ns -= runnable_ns;
  fit(surely_blocked_, running_ns_);
  fit(probably_blocked_, running_ns_);
  fit(on_cpu_, 0);
  add(tree.push(record::CallPath::empty, profile::unsampled_frame), left_ns);
  return left_ns;
}

}  // namespace caseprof::profilers
