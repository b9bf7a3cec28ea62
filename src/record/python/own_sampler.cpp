#include "record/python/own_sampler.hpp"

#include "os/clock.hpp"
#include "record/probe/preload.hpp"
#include "record/python/launches.hpp"

namespace caseprof::record::python {

OwnSampler::OwnSampler(Recording& recording)
    : recording_(recording),
      stream_(recording.source<perf::Stream>()),
      probes_(recording.source<Probes>()),
      stacks_(recording.source<ProbeStacks>()),
      interpreters_(recording.source<Interpreters>()) {
  probes_.add(*this, {wire::EventKind::own_sample});
}

// The perf engine needs nothing inside any other program, and so stays out of it.
void OwnSampler::prepare(os::Command& command) {
  if (period_ns_ == 0 || probes_.preloads() || !may_run_python(command) || is_foreign(command)) return;
  try {
    add_preload(command, probe_library());
  } catch (const os::Error&) {
    return;  // the profile says that Python's frames are missing
  }
}

void OwnSampler::start(int frequency_hz, CpuListener& listener) {
  listener_ = &listener;
  set_period(os::ns_per_second / frequency_hz);
}

void OwnSampler::set_period(std::int64_t period_ns) {
  period_ns_ = period_ns;
  for (ProbedProcess& process : probes_.processes()) {
    process.channel().timer.own_period_ns.store(period_ns_);
    if (period_ns_ != 0 && process.channel().python.version.load() != 0) stacks_.of(process).code().refresh();
  }
}

void OwnSampler::on_joined(ProbedProcess& process) {
  process.channel().timer.own_period_ns.store(period_ns_);
  joined_[process.pid()] = {&process, os::now_ns()};
  // Read now, since a process may be gone by the time that its first sample is handled.
  if (period_ns_ != 0) stacks_.of(process).code().refresh();
}

void OwnSampler::on_gone(ProbedProcess& process) {
  if (process.channel().python.version.load() != 0 && period_ns_ != 0) {
    stream_.pump_past(os::now_ns());
    if (!process.is_damaged()) lost_in_ended_processes_ += process.channel().timer.lost_samples.load();
  }
  std::erase_if(joined_, [&process](const auto& entry) { return entry.second.process == &process; });
}

void OwnSampler::on_executed(pid_t pid, std::int64_t time_ns) {
  if (const auto found = joined_.find(pid); found != joined_.end() && found->second.time_ns < time_ns)
    joined_.erase(found);
}

bool OwnSampler::covers(pid_t pid, pid_t tid, std::int64_t time_ns) const {
  const auto found = joined_.find(pid);
  if (found == joined_.end() || found->second.process->is_damaged()) return false;
  wire::Channel& channel = found->second.process->channel();
  if (channel.python.version.load() == 0) return false;
  const wire::TimerState::OwnThread& own = channel.timer.own_thread(tid);
  return own.tid.load() == tid && time_ns >= own.since_ns.load() &&
         (own.until_ns.load() == 0 || time_ns < own.until_ns.load());
}

void OwnSampler::offer_kernel_stack(pid_t tid, const unwind::Registers& registers,
                                    std::vector<std::uint64_t> stack) {
  constexpr std::size_t most_kept = 256;
  std::deque<KernelVisit>& visits = visits_[tid];
  if (visits.size() == most_kept) visits.pop_front();
  visits.push_back({registers[unwind::program_counter], registers[unwind::stack_pointer], std::move(stack)});
}

void OwnSampler::report_in_kernel(CpuSample sample, const unwind::WalkedFrame& leaf) {
  stream_.pump_past(sample.time_ns);
  std::deque<KernelVisit>& visits = visits_[sample.tid];
  const auto others_end =
      std::stable_partition(visits.begin(), visits.end(), [&leaf](const KernelVisit& visit) {
        return visit.program_counter != leaf.address || visit.stack_pointer != leaf.stack_pointer;
      });
  std::vector<KernelVisit> here(others_end, visits.end());
  visits.erase(others_end, visits.end());
  if (here.empty()) here.push_back({.stack = {0}});
  const CallPath caller = sample.stack;
  sample.cpu_ns /= std::ssize(here);
  CallTree& tree = recording_.tree();
  for (const KernelVisit& visit : here) {
    sample.stack = caller;
    for (std::size_t left = visit.stack.size(); left > 0; --left)
      sample.stack = tree.push(sample.stack, CodeAddress{tree.kernel(), visit.stack[left - 1]});
    listener_->on_sample(sample);
  }
}

void OwnSampler::on_event(ProbedProcess& process, wire::EventKind /*kind*/, Payload payload) {
  constexpr std::int64_t longest_ns = std::int64_t{1} << 44;
  const auto own = payload.take<wire::OwnSample>();
  ProcessCode& code = stacks_.of(process).code();
  const unwind::Walk* walk = own && frames_.take(payload) ? code.unwind(payload) : nullptr;
  if (!own || walk == nullptr || own->cpu_ns <= 0 || own->cpu_ns > longest_ns) return process.mark_damaged();
  if (period_ns_ == 0) return;
  const auto [path, end] = interpreters_.stack_of(process, *walk, code.space(), frames_);
  const CpuSample sample{own->time_ns, process.pid(), own->tid,   process.thread(own->tid),
                         path,         end,           own->cpu_ns};
  if (own->is_in_kernel == 0 || walk->frames.empty()) return listener_->on_sample(sample);
  report_in_kernel(sample, walk->frames.front());
}

std::int64_t OwnSampler::lost_samples() const {
  std::int64_t lost = lost_in_ended_processes_;
  for (const auto& [pid, joined] : joined_) {
    const wire::Channel& channel = joined.process->channel();
    if (channel.python.version.load() != 0) lost += channel.timer.lost_samples.load();
  }
  return lost;
}

}  // namespace caseprof::record::python
