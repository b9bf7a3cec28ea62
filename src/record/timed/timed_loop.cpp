#include "record/timed/timed_loop.hpp"

#include <fcntl.h>
#include <sys/personality.h>

#include "os/clock.hpp"
#include "os/files.hpp"
#include "os/proc.hpp"
#include "os/socket.hpp"
#include "record/probe/preload.hpp"
#include "symbols/elf_file.hpp"
#include "wire/gate.hpp"

namespace caseprof::record {
namespace {

// The promise is 5%, and a hit also costs a little in cold caches afterwards.
constexpr double largest_distortion = 0.04;
// So many within one loop are no accident of its start.
constexpr std::int64_t telling_disturbances_per_thread = 50;
constexpr const char* too_costly =
    "it pauses, ends or switches threads so often that marking the loop would distort its time by over 5%. "
    "Do more work between pauses.";

std::int64_t required_breakpoint_cost() {
  if (const auto cost_ns = breakpoint_cost_ns()) return *cost_ns;
  throw os::Error("hardware breakpoints do not work on this machine.");
}

bool is_randomized(pid_t pid) {
  return (std::stoul(os::try_read_file(os::proc_path(pid, "personality")).value_or("0"), nullptr, 16) &
          ADDR_NO_RANDOMIZE) == 0;
}

// A program that nothing can be preloaded into can still be marked if its addresses are fixed.
std::optional<LoopMarks> marks_at_fixed_addresses(const suites::LoopSymbols& wanted,
                                                  const std::filesystem::path& executable) {
  const auto file = symbols::ElfFile::open(executable);
  if (!file || file->header().e_type != ET_EXEC) return std::nullopt;
  const auto object =
      symbols::ObjectFile::open(os::Descriptor(::open(executable.c_str(), O_RDONLY | O_CLOEXEC)), executable);
  return object ? find_loop_marks(wanted, *object) : std::nullopt;
}

}  // namespace

TimedLoop::TimedLoop(Recording& recording)
    : recording_(recording),
      stream_(recording.source<perf::Stream>()),
      hit_cost_ns_(required_breakpoint_cost()) {
  for (std::size_t mark = 0; mark < breakpoints_.size(); ++mark) {
    breakpoints_[mark].loop = this;
    breakpoints_[mark].mark = static_cast<LoopMark>(mark);
  }
  // Switches give the CPU time within the stretches, which the kernel does not keep apart.
  perf_event_attr attributes = perf::event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  attributes.context_switch = attributes.task = 1;
  stream_.add(*this, attributes);
}

void TimedLoop::expect(const suites::LoopSymbols& wanted, std::size_t threads) {
  wanted_ = &wanted;
  stretches_ = {};
  stretches_.expect_threads(threads);
  if (reason_given_up_ != too_costly) return;
  reason_given_up_.reset();
  set_enabled(true);
}

std::optional<std::string> TimedLoop::obstacle() const {
  if (reason_given_up_) return reason_given_up_;
  if (!has_found_marks_) {
    return "the symbols of " + std::string(wanted_->title) +
           " were not found in the running program. Keep them, and do not "
           "link with -static-pie.";
  }
  if (stretches_.loops() == 0)
    return "no timed loop was seen. Link-time optimization or a wrapper can hide it.";
  if (is_too_costly(stretches_.totals())) return too_costly;
  return std::nullopt;
}

bool TimedLoop::is_too_costly(TimedStretches::Totals totals) const {
  return static_cast<double>(totals.disturbances * hit_cost_ns_) >
         largest_distortion * static_cast<double>(totals.cpu_ns);
}

bool TimedLoop::contains(pid_t /*pid*/, pid_t tid, std::int64_t time_ns) const {
  stream_.pump_past(time_ns);  // the probe's events do not wait for the kernel's
  return !reason_given_up_ && stretches_.contains(tid, time_ns);
}

void TimedLoop::prepare(os::Command& command) {
  if (reason_given_up_) return;
  if (obstacle_to_preloading(command)) {
    static_marks_ = marks_at_fixed_addresses(*wanted_, os::executable_of(command));
    return;
  }
  try {
    const std::string library = gate_library();
    command.environment[wire::gate_variable] = gate_.emplace().address();
    add_preload(command, library);
  } catch (const os::Error& error) {
    give_up(error.what());
  }
}

void TimedLoop::follow(const Target& target) {
  if (static_marks_) arm(*static_marks_, target);
}

void TimedLoop::add_descriptors(std::vector<int>& descriptors) const {
  if (gate_) descriptors.push_back(gate_->descriptor());
}

void TimedLoop::pump() {
  stretches_.forget_before(std::exchange(last_pump_ns_, os::now_ns()) - os::ns_per_second);
  try {
    answer_gate();
  } catch (const os::Error& error) {
    give_up(error.what());
  }
}

void TimedLoop::answer_gate() {
  while (const auto caller = gate_ ? gate_->accept() : std::nullopt) {
    // While a loop runs, a program that arrives is the benchmark's child and not the benchmark again.
    const bool is_settled = armed_count_ > 0 && stretches_.threads_in_loop() > 0;
    const auto marks = is_settled ? std::nullopt : find_loop_marks(*wanted_, caller->pid, recording_.tree());
    if (marks) arm(*marks, {.pid = caller->pid, .with_children = false});
    // Without marks it is a launcher, such as env.
    const bool has_successor = marks ? marks->may_execute_itself && is_randomized(caller->pid) : !is_settled;
    os::send_value(caller->socket.get(), has_successor ? wire::GateAnswer::stay : wire::GateAnswer::leave);
  }
}

void TimedLoop::arm(const LoopMarks& marks, const Target& target) {
  has_found_marks_ = true;
  disarm();
  try {
    for (; armed_count_ < marks.addresses.size() && !reason_given_up_; ++armed_count_) {
      stream_.add_to_one(breakpoints_[armed_count_], breakpoint_at(marks.addresses[armed_count_]), target);
    }
  } catch (const os::Error&) {
    give_up("the hardware breakpoints could not be set. A debugger or another tool may be using them.");
  }
}

void TimedLoop::disarm() {
  for (; armed_count_ > 0; --armed_count_) stream_.remove(breakpoints_[armed_count_ - 1]);
}

void TimedLoop::set_enabled(bool enabled) {
  for (std::size_t mark = 0; mark < armed_count_; ++mark) stream_.set_enabled(breakpoints_[mark], enabled);
  stream_.set_enabled(*this, enabled);
}

// Only disables, since the stream may be going through its listeners.
void TimedLoop::give_up(std::string reason) {
  if (reason_given_up_) return;
  reason_given_up_ = std::move(reason);
  set_enabled(false);
  gate_.reset();
}

void TimedLoop::release() {
  disarm();
  gate_.reset();
  stretches_.end_all();
}

void TimedLoop::Breakpoint::on_record(const perf::Record& record) {
  if (record.type == PERF_RECORD_SAMPLE)
    loop->stretches_.on_mark(mark, record.tid, record.cpu, record.time_ns);
  loop->give_up_if_too_costly();
}

// Given up within the first, short runs of its calibration, the run that a benchmark reports is undisturbed.
void TimedLoop::give_up_if_too_costly() {
  const TimedStretches::Totals totals = stretches_.since_loop_start();
  const auto threads = static_cast<std::int64_t>(stretches_.threads_in_loop());
  if (threads > 0 && totals.disturbances > telling_disturbances_per_thread * threads && is_too_costly(totals))
    give_up(too_costly);
}

void TimedLoop::on_record(const perf::Record& record) {
  if (record.type == PERF_RECORD_LOST)
    give_up("some of its marks may have been lost. Lower --frequency or --jobs.");
  if (record.type == PERF_RECORD_EXIT) stretches_.on_exit(record.tid, record.cpu, record.time_ns);
  if (record.type != PERF_RECORD_SWITCH) return;
  if ((record.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0)
    return stretches_.on_switch_out(record.cpu, record.time_ns);
  stretches_.on_switch_in(record.tid, record.cpu, record.time_ns);
  give_up_if_too_costly();
}

}  // namespace caseprof::record
