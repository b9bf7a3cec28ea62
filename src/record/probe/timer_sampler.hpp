#pragma once

#include <cstdint>
#include <string>

#include "record/cpu_samples.hpp"
#include "record/probe/probe_stacks.hpp"
#include "record/probe/tick_lock.hpp"

namespace caseprof::record {

// CPU samples without perf events: a timer in each thread of a probed process sends its registers and stack.
class TimerSampler : public CpuEngine, private ProbeListener {
 public:
  explicit TimerSampler(Recording& recording);

  // Why perf events are not used, for the error about a program that the probe cannot enter either.
  void set_perf_refusal(std::string refusal) { perf_refusal_ = std::move(refusal); }

  void start(int frequency_hz, CpuListener& listener) override;
  void stop() override { set_period(0); }
  Traits traits() const override;
  const AddressSpace* code_of(pid_t pid) override;
  std::int64_t lost_samples() const override;
  std::vector<std::string> problems() const override;

  void prepare(os::Command& command) override;

 private:
  void set_period(std::int64_t period_ns);
  void on_joined(ProbedProcess& process) override;
  void on_gone(ProbedProcess& process) override;
  void on_event(ProbedProcess& process, wire::EventKind kind, Payload payload) override;
  void on_clock_reading(ProbedProcess& process, Payload payload);

  Probes& probes_;
  ProbeStacks& stacks_;
  python::Interpreters& interpreters_;
  python::Frames python_frames_;
  std::string perf_refusal_;
  CpuListener* listener_ = nullptr;
  int frequency_hz_ = 0;
  std::int64_t tick_ns_;
  std::int64_t period_ns_ = 0;  // zero while stopped
  std::int64_t lost_in_ended_processes_ = 0;
  std::optional<TickLock> tick_lock_;
  std::size_t earlier_problems_ = 0;
  std::size_t earlier_stand_downs_ = 0;
  bool some_thread_had_no_timer_ = false;
};

}  // namespace caseprof::record
