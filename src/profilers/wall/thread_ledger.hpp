#pragma once

#include <cstdint>
#include <map>

#include "profilers/stack_totals.hpp"
#include "record/blocked/thread_states.hpp"
#include "record/cpu_samples.hpp"

namespace caseprof::profilers {

// Ends the stacks of time spent waiting for a CPU.
inline constexpr std::string_view runnable_frame = "[runnable]";

// One thread's time in a window. The kernel tells how much of it was running, waiting for a CPU and blocked;
// samples only tell where.
class ThreadLedger {
 public:
  void add(const record::CpuSample& sample);
  // Takes the part of the stretch that lies between those times, which must not be empty.
  void add(const record::Stretch& stretch, std::int64_t start_ns, std::int64_t end_ns);

  // Adds exactly the thread's time to `totals`, and returns how much of it is under [unsampled].
  std::int64_t settle(record::CallTree& tree, StackTotals& totals) const;

 private:
  using Weights = std::map<record::CallPath, std::int64_t>;

  void relabel(profile::ThreadId& last_of_source, profile::ThreadId label);

  // The latest, so that a thread stays one thread when it is renamed.
  profile::ThreadId label_{};
  profile::ThreadId sampled_label_{};
  profile::ThreadId polled_label_{};
  std::int64_t life_ns_ = 0;
  std::int64_t running_ns_ = 0;
  std::int64_t runnable_ns_ = 0;
  std::int64_t cpu_samples_ = 0;
  Weights on_cpu_;
  Weights surely_blocked_;
  Weights probably_blocked_;
};

}  // namespace caseprof::profilers
