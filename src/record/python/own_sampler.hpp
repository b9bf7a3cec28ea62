#pragma once

#include <deque>
#include <map>
#include <vector>

#include "record/cpu_samples.hpp"
#include "record/perf/stream.hpp"
#include "record/probe/probe_stacks.hpp"
#include "record/python/interpreters.hpp"

namespace caseprof::record::python {

// A running thread's Python frames can only be read from within it, so under the perf engine such a process
// samples itself. This hands on those samples in place of the kernel's.
class OwnSampler : public Source, private ProbeListener {
 public:
  explicit OwnSampler(Recording& recording);

  void start(int frequency_hz, CpuListener& listener);
  void stop() { set_period(0); }
  std::int64_t lost_samples() const;

  // Whether the thread sampled itself at that time.
  bool covers(pid_t pid, pid_t tid, std::int64_t time_ns) const;
  // Of a kernel's sample that it covers, from the leaf on, for the thread's own samples that lack it.
  void offer_kernel_stack(pid_t tid, const unwind::Registers& registers, std::vector<std::uint64_t> stack);
  void on_executed(pid_t pid, std::int64_t time_ns);

  void prepare(os::Command& command) override;

 private:
  struct Joined {
    ProbedProcess* process = nullptr;
    std::int64_t time_ns = 0;
  };
  struct KernelVisit {
    std::uint64_t program_counter = 0;
    std::uint64_t stack_pointer = 0;
    std::vector<std::uint64_t> stack;
  };

  void set_period(std::int64_t period_ns);
  void on_joined(ProbedProcess& process) override;
  void on_gone(ProbedProcess& process) override;
  void on_event(ProbedProcess& process, wire::EventKind kind, Payload payload) override;
  void report_in_kernel(CpuSample sample, const unwind::WalkedFrame& leaf);

  Recording& recording_;
  perf::Stream& stream_;
  Probes& probes_;
  ProbeStacks& stacks_;
  Interpreters& interpreters_;
  CpuListener* listener_ = nullptr;
  std::int64_t period_ns_ = 0;  // zero while stopped
  std::int64_t lost_in_ended_processes_ = 0;
  std::map<pid_t, Joined> joined_;
  std::map<pid_t, std::deque<KernelVisit>> visits_;  // by thread
  Frames frames_;
};

}  // namespace caseprof::record::python
