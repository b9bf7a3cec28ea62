#pragma once

#include <array>
#include <optional>
#include <string>

#include "os/local_listener.hpp"
#include "record/perf/stream.hpp"
#include "record/timed/timed_stretches.hpp"
#include "record/window.hpp"

namespace caseprof::record {

// The stretches that a benchmark times, found by hardware breakpoints in the unmodified
// program.
class TimedLoop : public Source, public Window, private perf::Listener {
 public:
  // Throws if perf events or breakpoints cannot be used.
  explicit TimedLoop(Recording& recording);

  // Before any target is prepared, and again before each benchmark of a process that runs several. What was
  // seen until then is forgotten. The symbols must outlive it.
  void expect(const suites::LoopSymbols& wanted, std::size_t threads);
  // Why this window cannot stand for the timed loop, as in "its timed stretches are too short"; else nothing.
  std::optional<std::string> obstacle() const;
  const TimedStretches& stretches() const { return stretches_; }
  // Whether all the marking, if it fell into a run of this much CPU time, would have distorted that.
  bool could_distort(double cpu_ns) const {
    return is_too_costly({static_cast<std::int64_t>(cpu_ns), stretches_.totals().disturbances});
  }

  bool contains(pid_t pid, pid_t tid, std::int64_t time_ns) const override;

  void prepare(os::Command& command) override;
  void follow(const Target& target) override;
  void add_descriptors(std::vector<int>& descriptors) const override;
  void pump() override;
  void release() override;

 private:
  struct Breakpoint : perf::Listener {
    void on_record(const perf::Record& record) override;

    TimedLoop* loop = nullptr;
    LoopMark mark = LoopMark::start;
  };

  void on_record(const perf::Record& record) override;
  bool is_too_costly(TimedStretches::Totals totals) const;
  void answer_gate();
  void arm(const LoopMarks& marks, const Target& target);
  void disarm();
  void set_enabled(bool enabled);
  void give_up_if_too_costly();
  void give_up(std::string reason);

  Recording& recording_;
  const suites::LoopSymbols* wanted_ = nullptr;
  perf::Stream& stream_;
  std::int64_t hit_cost_ns_;
  std::optional<os::LocalListener> gate_;
  std::optional<LoopMarks> static_marks_;
  std::array<Breakpoint, 4> breakpoints_;
  std::size_t armed_count_ = 0;
  bool has_found_marks_ = false;
  std::int64_t last_pump_ns_ = 0;
  TimedStretches stretches_;
  std::optional<std::string> reason_given_up_;
};

}  // namespace caseprof::record
