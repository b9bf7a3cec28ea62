#include "doctor/checks.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <array>
#include <fstream>

#include "counting/counter.hpp"
#include "counting/valgrind.hpp"
#include "doctor/obstacles.hpp"
#include "doctor/recordings.hpp"
#include "record/perf/ring_set.hpp"
#include "record/probe/preload.hpp"

namespace caseprof::doctor {
namespace {

using record::perf::event_attributes;

constexpr int trial_frequency_hz = 999;
// The highest values of kernel.perf_event_paranoid at which an ordinary user may sample these.
constexpr int level_for_user_code = 2;
constexpr int level_for_kernel = 1;

perf_event_attr clock_event() { return event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK); }

Finding check_perf_engine(record::Workspace& workspace) {
  if (const int failure = try_event(clock_event())) return perf_obstacle(failure, level_for_user_code);
  const Sampled sampled = sample_subject(workspace, record::EngineChoice::perf, trial_frequency_hz);
  if (sampled.samples == 0) return {Works::no, "perf events open, but give no samples", "use --engine timer"};
  return {Works::yes, fmt::format("samples at {:.0f} Hz; {}", sampled.frequency_hz,
                                  sysctl_text("kernel/perf_event_paranoid"))};
}

// Hidden addresses read as zero, as do those of the per-CPU variables at the top of the list.
bool are_kernel_addresses_shown() {
  std::ifstream symbols("/proc/kallsyms");
  for (std::string line; std::getline(symbols, line);) {
    if (line.find(" T ") != std::string::npos) return line.front() != '0';
  }
  return false;
}

Finding check_kernel_frames(record::Workspace& /*workspace*/) {
  perf_event_attr attributes = clock_event();
  attributes.exclude_kernel = 0;
  if (const int failure = try_event(attributes)) return perf_obstacle(failure, level_for_kernel);
  if (are_kernel_addresses_shown()) return {Works::yes, "sampled and named"};
  return {Works::partly, "sampled, but /proc/kallsyms gives no names; " + sysctl_text("kernel/kptr_restrict"),
          "`sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1`, or CAP_SYSLOG (`docker run "
          "--cap-add SYSLOG`) with kptr_restrict at most 1"};
}

Finding check_sample_buffers(record::Workspace& workspace) {
  constexpr std::size_t kib = 1024;
  constexpr std::size_t ample_kib = 1024;  // the least at which samples hold all the stack that they can
  const record::perf::RingSet& rings = workspace.rings();
  const std::size_t size_kib = rings.rings().front().size() / kib;
  const std::string found = fmt::format("{} KiB per CPU, and {} KiB of stack in a sample", size_kib,
                                        (rings.stack_copy_bytes() + kib - 1) / kib);
  if (size_kib >= ample_kib) return {Works::yes, found};
  rlimit limit{};
  ::getrlimit(RLIMIT_MEMLOCK, &limit);
  const std::size_t wanted_kib = 2 * ample_kib * rings.rings().size();
  return {Works::partly,
          fmt::format("{}; `ulimit -l` is {}, {}", found, limit.rlim_cur / kib,
                      sysctl_text("kernel/perf_event_mlock_kb")),
          fmt::format("`ulimit -l {}`, or `docker run --ulimit memlock={}`", wanted_kib, wanted_kib * kib)};
}

Finding check_timer_engine(record::Workspace& workspace) {
  const Sampled sampled = sample_subject(workspace, record::EngineChoice::timer, trial_frequency_hz);
  if (sampled.samples > 0) return {Works::yes, fmt::format("samples at {:.0f} Hz", sampled.frequency_hz)};
  return {Works::no, "a thread's CPU timer gave no samples",
          "raise `ulimit -i`, and let any seccomp filter allow timer_create"};
}

Finding check_heap(record::Workspace& workspace) {
  if (count_allocations_of_subject(workspace) > 0)
    return {Works::yes, "the preloaded library sees allocations"};
  return {Works::no, "the preloaded library saw no allocation",
          "install caseprof where libraries may be loaded from, not on a noexec mount"};
}

Finding check_blocked_threads(record::Workspace& /*workspace*/) {
  if (const int failure = try_reading(Reader::parent)) return reading_obstacle(failure, Reader::parent);
  return {Works::yes, "a waiting child's stack can be read, for -p wall"};
}

Finding check_attaching(record::Workspace& /*workspace*/) {
  if (const int failure = try_reading(Reader::sibling)) {
    const auto [works, found, fix] = reading_obstacle(failure, Reader::sibling);
    return {Works::partly, "-p wall has no stacks for waits, as " + found, fix};
  }
  return {Works::yes, "this user's other processes can be read"};
}

Finding check_breakpoints(record::Workspace& /*workspace*/) {
  const int failure = try_breakpoint();
  if (failure == 0) return {Works::yes, "a call was counted"};
  return {Works::no, "none counts: " + os::describe_errno(failure),
          "use a machine or hypervisor that offers debug registers, and no debugger that holds them"};
}

Finding check_counters(record::Workspace& /*workspace*/) {
  const int failure = try_event(event_attributes(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS));
  if (failure == 0) return {Works::yes, "instructions were counted"};
  return {Works::no, "none counts: " + os::describe_errno(failure),
          "in a virtual machine, turn on its virtual PMU (QEMU: `-cpu host`)"};
}

Finding check_ftrace(record::Workspace& workspace) {
  try {
    if (count_traced_exits_of_subject(workspace) > 0) return {Works::yes, "a child's system call was traced"};
    return {Works::no, "tracepoints can be enabled, but give no events",
            "try the machine's own PID namespace, and a kernel that is not locked down"};
  } catch (const os::Error& error) {
    // An error's last sentence is its advice.
    const std::string text = error.what();
    const std::size_t advice = text.rfind(". ");
    if (advice == std::string::npos) throw;
    return {Works::no, text.substr(0, advice), text.substr(advice + 2, text.size() - advice - 3)};
  }
}

Finding check_counting(record::Workspace& workspace) {
  const process::TemporaryFolder scratch;
  const auto job = [&scratch] {
    return counting::Job{.command = {{"/bin/sh", "-c", ":"}}, .output_file = scratch.path() / "output"};
  };
  const auto objection = [](os::Exit exit) { return exit.succeeded() ? "" : os::describe(exit); };
  const std::string counter = counting::Valgrind::installed().counter_name();
  record::counting_library();
  if (counting::Counter(workspace.modules(), {}).count({job, objection}).totals.front() > 0)
    return {Works::yes, "counted by " + counter};
  return {Works::no, "Valgrind counted nothing", "install it again"};
}

struct Check {
  std::string_view name;
  Finding (*run)(record::Workspace&);
  bool needs_perf_events = false;
  std::string_view engine;  // that it proves, in the order of preference
};

constexpr std::array checks{
    Check{.name = "perf engine", .run = check_perf_engine, .engine = "perf"},
    Check{.name = "kernel frames", .run = check_kernel_frames, .needs_perf_events = true},
    Check{.name = "sample buffers", .run = check_sample_buffers, .needs_perf_events = true},
    Check{.name = "timer engine", .run = check_timer_engine, .engine = "timer"},
    Check{.name = "heap", .run = check_heap},
    Check{.name = "blocked threads", .run = check_blocked_threads},
    Check{.name = "attaching", .run = check_attaching, .needs_perf_events = true},
    Check{.name = "hardware breakpoints", .run = check_breakpoints, .needs_perf_events = true},
    Check{.name = "hardware counters", .run = check_counters, .needs_perf_events = true},
    Check{.name = "instruction counts", .run = check_counting},
    Check{.name = "ftrace", .run = check_ftrace},
};

Finding attempt(const Check& check, record::Workspace& workspace) {
  try {
    if (check.needs_perf_events && try_event(clock_event()) != 0)
      return {Works::no, "needs perf events", "as for the perf engine"};
    return check.run(workspace);
  } catch (const os::Error& error) {
    return {Works::no, error.what()};
  }
}

}  // namespace

Diagnosis diagnose() {
  record::Workspace workspace(trial_frequency_hz);
  Diagnosis diagnosis;
  for (const Check& check : checks) {
    Finding finding = attempt(check, workspace);
    if (finding.works == Works::yes && diagnosis.engine.empty()) diagnosis.engine = check.engine;
    diagnosis.results.push_back({check.name, std::move(finding)});
  }
  return diagnosis;
}

}  // namespace caseprof::doctor
