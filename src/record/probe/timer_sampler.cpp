#include "record/probe/timer_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "arch/arch.hpp"
#include "os/clock.hpp"
#include "record/probe/preload.hpp"

namespace caseprof::record {

TimerSampler::TimerSampler(Recording& recording)
    : probes_(recording.source<Probes>()),
      stacks_(recording.source<ProbeStacks>()),
      interpreters_(recording.source<python::Interpreters>()),
      tick_ns_(os::ns_per_second / os::tick_frequency_hz()) {
  // A target that already runs has the library linked, from a path that LD_PRELOAD might not hold.
  if (recording.targets().empty()) probes_.preload();
  probes_.add(*this, {wire::EventKind::timer_sample, wire::EventKind::clock_reading});
}

void TimerSampler::prepare(os::Command& command) {
  const auto obstacle = obstacle_to_preloading(command);
  if (!obstacle) return;
  throw os::Error(
      fmt::format("cannot profile {}: the timer engine cannot enter a program that {}. {} Or profile a "
                  "dynamically linked glibc build, or only run the cases, with `-p none`.",
                  command.arguments.front(), *obstacle,
                  perf_refusal_.empty() ? "Use --engine perf." : "The perf engine " + perf_refusal_));
}

void TimerSampler::start(int frequency_hz, CpuListener& listener) {
  listener_ = &listener;
  frequency_hz_ = frequency_hz;
  earlier_problems_ = probes_.problems().size();
  earlier_stand_downs_ = probes_.stand_downs().size();
  set_period(os::ns_per_second / frequency_hz);
  tick_lock_.emplace(tick_ns_, period_ns_);
}

void TimerSampler::set_period(std::int64_t period_ns) {
  period_ns_ = period_ns;
  for (ProbedProcess& process : probes_.processes()) on_joined(process);
}

void TimerSampler::on_joined(ProbedProcess& process) {
  process.channel().timer.tick_ns.store(tick_ns_);
  process.channel().timer.period_ns.store(period_ns_);
  // Read now, since a process may be gone by the time that its first sample is handled.
  if (period_ns_ != 0) stacks_.of(process).code().refresh();
}

void TimerSampler::on_gone(ProbedProcess& process) {
  if (process.is_damaged()) return;
  lost_in_ended_processes_ += process.channel().timer.lost_samples.load();
  some_thread_had_no_timer_ =
      some_thread_had_no_timer_ || process.channel().timer.threads_without_timer.load() != 0;
}

void TimerSampler::on_clock_reading(ProbedProcess& process, Payload payload) {
  const auto reading = payload.take<wire::ClockReading>();
  const unwind::Walk* walk = stacks_.of(process).code().unwind(payload);
  if (!reading || walk == nullptr) return process.mark_damaged();
  // The probe's own, a library's wrappers, and the program's innermost.
  constexpr std::size_t telling_frames = 8;
  std::uint64_t place = 0;
  for (const unwind::WalkedFrame& frame :
       std::span(walk->frames).first(std::min(telling_frames, walk->frames.size())))
    place = (place + frame.address) * 0x9e37'79b9'7f4a'7c15;
  if (period_ns_ != 0) tick_lock_->add_reading(*reading, place);
}

void TimerSampler::on_event(ProbedProcess& process, wire::EventKind kind, Payload payload) {
  if (kind == wire::EventKind::clock_reading) return on_clock_reading(process, payload);
  const auto sample = payload.take<wire::TimerSample>();
  ProcessCode& code = stacks_.of(process).code();
  const unwind::Walk* walk = python_frames_.take(payload) ? code.unwind(payload) : nullptr;
  if (!sample || walk == nullptr) return process.mark_damaged();
  if (period_ns_ == 0) return;
  const auto copy = payload.take<wire::StackCopy>();
  tick_lock_->add(*sample, copy && arch::follows_large_transfer(copy->registers));
  const auto [path, end] = interpreters_.stack_of(process, *walk, code.space(), python_frames_);
  listener_->on_sample({sample->time_ns, process.pid(), sample->tid, process.thread(sample->tid), path, end,
                        sample->periods * period_ns_});
}

CpuEngine::Traits TimerSampler::traits() const {
  return {.name = "timer",
          .frequency_hz = frequency_hz_,
          .sees_kernel_time = true,
          .stack_limit_bytes = wire::StackCopy::largest,
          .is_bound_to_ticks = true};
}

const AddressSpace* TimerSampler::code_of(pid_t pid) {
  for (ProbedProcess& process : probes_.processes()) {
    if (process.pid() == pid) return &stacks_.of(process).code().space();
  }
  return nullptr;
}

std::int64_t TimerSampler::lost_samples() const {
  std::int64_t lost = lost_in_ended_processes_;
  for (const ProbedProcess& process : probes_.processes())
    lost += process.channel().timer.lost_samples.load();
  return lost;
}

std::vector<std::string> TimerSampler::problems() const {
  const std::vector<std::string> of_probes = probes_.problems();
  std::set<std::string> sentences;
  for (std::size_t index = earlier_problems_; index < of_probes.size(); ++index)
    sentences.insert(of_probes[index]);
  for (std::size_t index = earlier_stand_downs_; index < probes_.stand_downs().size(); ++index)
    sentences.insert(probes_.stand_downs()[index].sentence);
  if (tick_lock_ && tick_lock_->is_found()) {
    sentences.insert(fmt::format(
        "A thread works in step with the kernel's {} ms tick, so the timer engine saw the same moments of "
        "each "
        "cycle, and the shares of its functions are wrong. `caseprof doctor` says how to get perf events.",
        static_cast<double>(tick_ns_) / 1e6));
  }
  bool lacks_timer = some_thread_had_no_timer_;
  for (const ProbedProcess& process : probes_.processes())
    lacks_timer |= process.channel().timer.threads_without_timer.load() != 0;
  if (lacks_timer)
    sentences.emplace("Some threads got no timer, and their time is under [unsampled]. Raise `ulimit -i`.");
  return {sentences.begin(), sentences.end()};
}

}  // namespace caseprof::record
