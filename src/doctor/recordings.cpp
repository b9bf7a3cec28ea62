#include "doctor/recordings.hpp"

#include <array>
#include <cstdlib>

#include "os/clock.hpp"
#include "os/files.hpp"
#include "process/keeper.hpp"
#include "record/probe/allocations.hpp"
#include "record/trace/tracer.hpp"

namespace caseprof::doctor {
namespace {

struct SampleCounter : record::CpuListener {
  void on_sample(const record::CpuSample& sample) override {
    ++samples;
    sampled_ns += sample.cpu_ns;
  }

  std::int64_t samples = 0;
  std::int64_t sampled_ns = 0;
};

struct AllocationCounter : record::AllocationListener {
  void on_process_begin(record::ProbedProcess& /*process*/) override {}
  void on_process_end(record::ProbedProcess& /*process*/, bool /*has_gone*/) override {}
  bool on_allocation(record::ProbedProcess& /*process*/, const wire::Allocation& /*allocation*/,
                     record::ProbedStack /*stack*/) override {
    ++allocations;
    return false;
  }
  bool on_release(record::ProbedProcess& /*process*/, const wire::Release& /*release*/) override {
    return false;
  }

  std::int64_t allocations = 0;
};

struct TraceCounter : record::trace::EventListener {
  void on_event(const record::trace::Event& /*event*/) override { ++events; }
  void on_gap(const record::trace::Gap& /*gap*/) override {}

  std::int64_t events = 0;
};

void record_subject(record::Recording& recording) {
  os::Command command{{std::filesystem::read_symlink("/proc/self/exe"), std::string(subject_argument)}};
  recording.prepare(command);
  process::Keeper keeper;
  process::HeldChild held = keeper.spawn_held(command, process::Input::empty, os::create_file("/dev/null"));
  recording.follow({.pid = held.pid(), .is_held = true});
  process::RunningChild child = std::move(held).release();
  recording.pump_until(std::array{child.descriptor()}, std::nullopt);
  const os::Exit exit = child.wait().exit;
  recording.release();
  if (!exit.succeeded()) throw os::Error("the trial process ended with " + os::describe(exit) + ".");
}

}  // namespace

Sampled sample_subject(record::Workspace& workspace, record::EngineChoice engine, int frequency_hz) {
  SampleCounter counter;
  unwind::RuleCache rules;
  record::Recording recording(workspace, rules);
  auto& source = recording.source<record::CpuSamples>();
  source.choose(engine);
  source.subscribe(counter, frequency_hz);
  record_subject(recording);
  return {counter.samples, source.engine().traits().real_frequency_hz(counter.samples, counter.sampled_ns)};
}

std::int64_t count_allocations_of_subject(record::Workspace& workspace) {
  AllocationCounter counter;
  const record::Window everything{};
  unwind::RuleCache rules;
  record::Recording recording(workspace, rules);
  recording.source<record::Probes>().preload();
  recording.source<record::Allocations>().subscribe(counter, everything, true);
  record_subject(recording);
  return counter.allocations;
}

std::int64_t count_traced_exits_of_subject(record::Workspace& workspace) {
  constexpr std::int64_t buffer_kib = 64;
  TraceCounter counter;
  const record::Window everything{};
  unwind::RuleCache rules;
  record::Recording recording(workspace, rules);
  record::trace::Tracer tracer(recording, everything, {{"syscalls:sys_enter_exit_group"}, buffer_kib},
                               counter);
  tracer.start();
  record_subject(recording);
  tracer.finish();
  return counter.events;
}

int subject_main() {
  void* volatile const block = std::malloc(1);
  std::free(block);
  constexpr std::int64_t work_ns = 60'000'000;
  const std::int64_t end_ns = os::now_ns(CLOCK_THREAD_CPUTIME_ID) + work_ns;
  while (os::now_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns) {
    // Most of the time must pass outside the kernel, where every user may sample.
    for (int turn = 0; turn < 1'000'000; ++turn) asm volatile("");
  }
  return 0;
}

}  // namespace caseprof::doctor
