#include "record/perf/counting.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "os/proc.hpp"
#include "record/perf/event.hpp"
#include "record/perf/ring_set.hpp"

namespace caseprof::record::perf {

class Counting::Group {
 public:
  Group(const Window& window, const std::vector<CountedEvent>& events, bool can_leave_out_children)
      : window_(window), can_leave_out_children_(can_leave_out_children) {
    for (const CountedEvent& event : events) counters_.push_back({event});
  }

  void follow(const Target& target) {
    if (target.is_held) return open_on(target.pid, target.pid, true);
    // A thread that starts meanwhile may or may not inherit the events, so only a quiet pass is exact.
    constexpr int most_passes = 8;
    for (int pass = 0; pass < most_passes; ++pass) {
      const std::size_t earlier = counters_.front().open.size();
      const auto threads = covered_threads(target);
      for (const auto& [pid, tid] : threads) open_on(pid, tid, false);
      if (std::ranges::includes(threads, covered_threads(target))) return;
      for (Counter& counter : counters_) counter.open.resize(earlier);
    }
    for (Counter& counter : counters_) counter.has_failed = true;
  }

  void harvest() {
    for (Counter& counter : counters_) {
      for (const os::Descriptor& event : std::exchange(counter.open, {})) {
        struct {
          std::int64_t value, enabled_ns, running_ns;
        } read{};
        if (!event) continue;
        counter.has_failed |= ::read(event.get(), &read, sizeof read) != sizeof read;
        counter.value += read.value;
        counter.enabled_ns += read.enabled_ns;
        counter.running_ns += read.running_ns;
      }
    }
  }

  std::vector<Count> counts() const {
    std::vector<Count> counts;
    for (const Counter& counter : counters_) {
      Count& count = counts.emplace_back();
      if (counter.has_failed || (counter.running_ns == 0 && counter.enabled_ns > 0)) continue;
      count.is_estimate = counter.running_ns < counter.enabled_ns;
      count.value = count.is_estimate ? std::llround(static_cast<double>(counter.value) *
                                                     static_cast<double>(counter.enabled_ns) /
                                                     static_cast<double>(counter.running_ns))
                                      : counter.value;
    }
    return counts;
  }

 private:
  struct Counter {
    CountedEvent event;
    std::vector<os::Descriptor> open;  // one for each thread, empty where that had gone
    std::int64_t value = 0;
    std::int64_t enabled_ns = 0;
    std::int64_t running_ns = 0;
    bool has_failed = false;
  };

  // No window names a thread or a process that does not exist yet.
  static constexpr pid_t later = -1;

  // Sorted.
  std::vector<std::pair<pid_t, pid_t>> covered_threads(const Target& target) const {
    std::vector<std::pair<pid_t, pid_t>> threads;
    for (const pid_t pid : processes_of(target)) {
      if (!window_.covers_process(pid)) continue;
      for (const pid_t tid : os::threads_of(pid)) {
        if (window_.covers_thread(pid, tid)) threads.emplace_back(pid, tid);
      }
    }
    std::ranges::sort(threads);
    return threads;
  }

  void open_on(pid_t pid, pid_t tid, bool is_held) {
    for (Counter& counter : counters_) {
      perf_event_attr attributes = event_attributes(counter.event.type, counter.event.config);
      attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
      attributes.exclude_kernel = !counter.event.with_kernel;
      attributes.inherit = window_.covers_thread(pid, later);
      attributes.inherit_thread =
          attributes.inherit && !window_.covers_process(later) && can_leave_out_children_;
      attributes.disabled = attributes.enable_on_exec = is_held;
      counter.open.push_back(counter.has_failed ? os::Descriptor() : open_event(attributes, tid, -1));
      counter.has_failed |= !counter.open.back() && errno != ESRCH;
    }
  }

  const Window& window_;
  bool can_leave_out_children_;
  std::vector<Counter> counters_;
};

Counting::Counting(Recording& recording)
    : recording_(recording),
      can_leave_out_children_(recording.workspace().rings().abilities().inherit_thread) {}

Counting::~Counting() = default;

Counting::Group& Counting::open(const Window& window, const std::vector<CountedEvent>& events) {
  Group& group = groups_.emplace_back(window, events, can_leave_out_children_);
  for (const Target& target : recording_.targets()) group.follow(target);
  return group;
}

std::vector<Count> Counting::close(Group& group) {
  group.harvest();
  std::vector<Count> counts = group.counts();
  groups_.remove_if([&group](const Group& other) { return &other == &group; });
  return counts;
}

void Counting::follow(const Target& target) {
  for (Group& group : groups_) group.follow(target);
}

void Counting::release() {
  for (Group& group : groups_) group.harvest();
}

}  // namespace caseprof::record::perf
