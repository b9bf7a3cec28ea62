#include "record/timed/timed_stretches.hpp"

#include <algorithm>

namespace caseprof::record {

const TimedStretches::Edges& TimedStretches::edges_of(pid_t tid) const {
  const auto own = edges_by_thread_.find(tid);
  return own != edges_by_thread_.end() ? own->second : edges_of_any_;
}

bool TimedStretches::contains(pid_t tid, std::int64_t time_ns) const {
  const Edges& edges = edges_of(tid);
  return (std::ranges::upper_bound(edges, time_ns) - edges.begin()) % 2 == 1;
}

void TimedStretches::advance_to(std::int64_t time_ns) {
  if (time_ns <= now_ns_) return;
  for (const auto& [cpu, tid] : running_by_cpu_) {
    if (!is_open(edges_of(tid))) continue;
    totals_.cpu_ns += time_ns - now_ns_;
    if (!threads_in_loop_.contains(tid)) totals_.helpers_cpu_ns += time_ns - now_ns_;
  }
  all_cpu_ns_ += std::ssize(running_by_cpu_) * (time_ns - now_ns_);
  now_ns_ = time_ns;
}

void TimedStretches::set_timed(pid_t tid, bool is_timed, std::int64_t time_ns) {
  Edges& edges = edges_by_thread_[tid];
  if (is_open(edges) == is_timed) return;
  edges.push_back(time_ns);
  threads_timed_ = is_timed ? threads_timed_ + 1 : threads_timed_ - 1;
  if (is_open(edges_of_any_) != (threads_timed_ > 0 && threads_begun_ >= threads_expected_))
    edges_of_any_.push_back(time_ns);
}

void TimedStretches::on_mark(LoopMark mark, pid_t tid, int cpu, std::int64_t time_ns) {
  advance_to(time_ns);
  running_by_cpu_[cpu] = tid;
  if (mark == LoopMark::start) {
    if (threads_in_loop_.empty()) {
      before_loop_ = totals_;
      threads_begun_ = 0;
      cpu_ns_before_loops_.push_back(totals_.cpu_ns);
    }
    ++threads_begun_;
    threads_in_loop_.insert(tid);
  }
  if (mark == LoopMark::finish) threads_in_loop_.erase(tid);
  // The breakpoints are on the functions' first instructions: before the clock starts, and before it stops.
  const bool starts_clock = mark == LoopMark::start || mark == LoopMark::resume;
  if (!starts_clock) ++totals_.disturbances;
  set_timed(tid, starts_clock, time_ns);
}

void TimedStretches::on_switch_in(pid_t tid, int cpu, std::int64_t time_ns) {
  advance_to(time_ns);
  running_by_cpu_[cpu] = tid;
  if (is_open(edges_of(tid))) ++totals_.disturbances;
}

void TimedStretches::on_switch_out(int cpu, std::int64_t time_ns) {
  advance_to(time_ns);
  running_by_cpu_.erase(cpu);
}

void TimedStretches::on_exit(pid_t tid, int cpu, std::int64_t time_ns) {
  on_switch_out(cpu, time_ns);
  if (edges_by_thread_.contains(tid)) set_timed(tid, false, time_ns);
  threads_in_loop_.erase(tid);
}

void TimedStretches::end_all() {
  for (const auto& [tid, edges] : edges_by_thread_) set_timed(tid, false, now_ns_);
  running_by_cpu_.clear();
  threads_in_loop_.clear();
}

void TimedStretches::forget_before(std::int64_t time_ns) {
  const auto forget = [time_ns](Edges& edges) {
    while (edges.size() >= 2 && edges[1] < time_ns) edges.erase(edges.begin(), edges.begin() + 2);
  };
  forget(edges_of_any_);
  for (auto& [tid, edges] : edges_by_thread_) forget(edges);
  std::erase_if(edges_by_thread_, [this](const auto& entry) {
    return entry.second.empty() && !threads_in_loop_.contains(entry.first);
  });
}

TimedStretches::Totals TimedStretches::since_loop_start() const {
  return {totals_.cpu_ns - before_loop_.cpu_ns, totals_.disturbances - before_loop_.disturbances,
          totals_.helpers_cpu_ns - before_loop_.helpers_cpu_ns};
}

std::vector<std::int64_t> TimedStretches::cpu_ns_by_loop() const {
  std::vector<std::int64_t> times_ns = cpu_ns_before_loops_;
  for (std::size_t loop = 0; loop < times_ns.size(); ++loop)
    times_ns[loop] = (loop + 1 < times_ns.size() ? times_ns[loop + 1] : totals_.cpu_ns) - times_ns[loop];
  return times_ns;
}

}  // namespace caseprof::record
