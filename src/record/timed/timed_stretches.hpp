#pragma once

#include <sys/types.h>

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <vector>

#include "record/timed/loop_marks.hpp"

namespace caseprof::record {

// When a benchmark was being timed, and the CPU time that it used then. Takes events in order of time.
// A thread that runs the loop is timed by its own marks; any other works for it, and is timed while any is.
class TimedStretches {
 public:
  // Until all of these have begun the loop, a thread without marks may be one of them in its set-up.
  void expect_threads(std::size_t count) { threads_expected_ = count; }
  void on_mark(LoopMark mark, pid_t tid, int cpu, std::int64_t time_ns);
  void on_switch_in(pid_t tid, int cpu, std::int64_t time_ns);
  void on_switch_out(int cpu, std::int64_t time_ns);
  void on_exit(pid_t tid, int cpu, std::int64_t time_ns);
  // For when the process has gone.
  void end_all();
  // `contains` will not be asked about earlier times.
  void forget_before(std::int64_t time_ns);

  bool contains(pid_t tid, std::int64_t time_ns) const;

  struct Totals {
    std::int64_t cpu_ns = 0;
    // Breakpoint hits and context switches, which reload the breakpoints, while the benchmark's clock ran.
    std::int64_t disturbances = 0;
    std::int64_t helpers_cpu_ns =
        0;  // the part of `cpu_ns` in threads and processes that do not run the loop
  };
  const Totals& totals() const { return totals_; }
  Totals since_loop_start() const;
  // Timed or not. Unlike the kernel's own figure, it includes what a hypervisor took meanwhile.
  std::int64_t all_cpu_ns() const { return all_cpu_ns_; }
  // The CPU time of each loop so far. One that several threads run is one loop.
  std::vector<std::int64_t> cpu_ns_by_loop() const;
  std::size_t loops() const { return cpu_ns_before_loops_.size(); }
  std::size_t threads_in_loop() const { return threads_in_loop_.size(); }

 private:
  // Alternately the start and the end of a stretch.
  using Edges = std::deque<std::int64_t>;

  static bool is_open(const Edges& edges) { return edges.size() % 2 == 1; }
  const Edges& edges_of(pid_t tid) const;
  void advance_to(std::int64_t time_ns);
  void set_timed(pid_t tid, bool is_timed, std::int64_t time_ns);

  std::map<pid_t, Edges> edges_by_thread_;
  Edges edges_of_any_;
  std::size_t threads_timed_ = 0;
  std::size_t threads_expected_ = 1;
  std::size_t threads_begun_ = 0;  // of the current loop
  std::set<pid_t> threads_in_loop_;
  std::map<int, pid_t> running_by_cpu_;
  std::int64_t now_ns_ = 0;
  std::int64_t all_cpu_ns_ = 0;
  std::vector<std::int64_t> cpu_ns_before_loops_;
  Totals totals_;
  Totals before_loop_;
};

}  // namespace caseprof::record
