#include "record/perf/sampler.hpp"

#include <fmt/format.h>

#include "arch/arch.hpp"
#include "os/clock.hpp"
#include "os/machine.hpp"
#include "os/proc.hpp"
#include "symbols/kernel_symbols.hpp"

namespace caseprof::record::perf {
namespace {

struct TaskFields {
  std::int32_t pid, parent_pid, tid, parent_tid;
};

struct SampleFields {
  std::vector<std::uint64_t> kernel_stack;  // leaf first
  std::uint64_t abi = PERF_SAMPLE_REGS_ABI_NONE;
  unwind::Registers registers;
  unwind::StackCopy stack;
};

SampleFields parse_sample(const Record& record) {
  SampleFields sample;
  FieldReader fields(record.body);
  for (std::uint64_t left = fields.take(); left > 0 && fields.left() > 0; --left) {
    const std::uint64_t address = fields.take();
    if (address < PERF_CONTEXT_MAX)
      sample.kernel_stack.push_back(sample.kernel_stack.empty() ? address : address - 1);
  }
  sample.abi = fields.take();
  if (sample.abi == PERF_SAMPLE_REGS_ABI_NONE) return sample;
  for (const auto& [number, name] : arch::sampled_registers) sample.registers.set(name, fields.take());
  if (fields.take() == 0 || fields.left() < sizeof(std::uint64_t)) return sample;
  const auto copied = fields.take_bytes(fields.left() - sizeof(std::uint64_t));
  sample.stack = {sample.registers[unwind::stack_pointer],
                  copied.first(std::min(fields.take(), copied.size()))};
  return sample;
}

// The kernel's copy stops at a page that the thread has never used, such as one within a large local array.
// Reading such a page maps the shared page of zeros there, so later samples get past it.
bool bring_in_absent_pages(pid_t tid, unwind::StackCopy copy, const unwind::Walk& walk,
                           std::size_t most_copied) {
  const std::uint64_t end = copy.start + copy.bytes.size();
  const bool would_have_fitted = walk.wanted_address >= end && walk.wanted_address - copy.start < most_copied;
  // A copy that is cut to fit a record ends anywhere.
  const bool ends_at_page = end % ::getpagesize() == 0 || copy.bytes.empty();
  if (walk.end != unwind::WalkEnd::copy_exhausted || walk.used_frame_pointers || !would_have_fitted ||
      !ends_at_page)
    return false;
  std::vector<std::byte> ignored(walk.wanted_address + 1 - end);
  os::read_memory_of(tid, end, ignored);
  return true;
}

// The kernel copies our events for each new thread, which is no cost of the program's.
bool is_upkeep_of_events(const std::vector<std::uint64_t>& kernel_stack) {
  return std::ranges::any_of(kernel_stack, [](std::uint64_t address) {
    const std::string_view name = symbols::KernelSymbols::of_this_machine().name_of(address);
    return name == "perf_event_init_task" || name == "perf_event_exit_task";
  });
}

}  // namespace

Sampler::Sampler(Recording& recording)
    : recording_(recording),
      stream_(recording.source<Stream>()),
      own_(recording.source<python::OwnSampler>()),
      processes_(recording.tree()) {}

void Sampler::start(int frequency_hz, CpuListener& listener) {
  listener_ = &listener;
  if (frequency_hz == frequency_hz_) {
    stream_.set_enabled(*this, true);
  } else {
    if (std::exchange(frequency_hz_, 0) != 0) stream_.remove(*this);
    open(frequency_hz);
    frequency_hz_ = frequency_hz;
  }
  own_.start(frequency_hz, listener);
  // Nothing told us of the mappings that changed meanwhile.
  processes_.clear();
  for (const Target& target : recording_.targets()) follow(target);
}

void Sampler::stop() {
  stream_.set_enabled(*this, false);
  own_.stop();
}

void Sampler::follow(const Target& target) {
  if (target.is_held || frequency_hz_ == 0) return;
  // Read now, since a process may be gone by the time that its first sample is handled.
  for (const pid_t pid : processes_of(target)) processes_[pid];
}

void Sampler::open(int frequency_hz) {
  const Abilities& abilities = stream_.rings().abilities();
  perf_event_attr attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
  attributes.sample_period = os::ns_per_second / frequency_hz;
  attributes.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = arch::sampled_register_mask();
  attributes.sample_stack_user = stream_.rings().stack_copy_bytes();
  attributes.exclude_kernel = attributes.exclude_callchain_kernel = !abilities.kernel_samples;
  attributes.exclude_callchain_user = 1;
  attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = attributes.task = 1;
  attributes.build_id = abilities.build_ids;
  stream_.add(*this, attributes);
}

CpuEngine::Traits Sampler::traits() const {
  return {"perf", frequency_hz_, stream_.rings().abilities().kernel_samples,
          stream_.rings().stack_copy_bytes()};
}

std::vector<std::string> Sampler::problems() const {
  if (!is_throttled_) return {};
  return {fmt::format(
      "the kernel throttled sampling, as kernel.perf_event_max_sample_rate is {}. Lower --frequency.",
      os::read_sysctl("kernel/perf_event_max_sample_rate").value_or(0))};
}

void Sampler::on_record(const Record& record) {
  FieldReader fields(record.body);
  switch (record.type) {
    case PERF_RECORD_SAMPLE:
      return on_sample(record);
    case PERF_RECORD_MMAP2:
      return on_mapping(record);
    case PERF_RECORD_COMM: {
      const auto pid = fields.take<std::int32_t>();
      const auto tid = fields.take<std::int32_t>();
      if ((record.misc & PERF_RECORD_MISC_COMM_EXEC) == 0)
        return processes_.renamed(pid, tid, fields.take_text());
      own_.on_executed(pid, record.time_ns);
      return processes_.executed(pid, fields.take_text());
    }
    case PERF_RECORD_FORK: {
      const auto task = fields.take<TaskFields>();
      recording_.lineage().note(task.pid, task.parent_pid);
      return processes_.forked(task.parent_pid, task.parent_tid, task.pid, task.tid);
    }
    case PERF_RECORD_EXIT: {
      const auto task = fields.take<TaskFields>();
      ++ended_threads_;
      return processes_.exited(task.pid, task.tid);
    }
    case PERF_RECORD_THROTTLE:
      is_throttled_ = true;
      return;
    case PERF_RECORD_LOST:
      return processes_.reread();
    default:
      return;
  }
}

void Sampler::on_mapping(const Record& record) {
  FieldReader fields(record.body);
  CodeMapping mapping{.pid = fields.take<std::int32_t>(), .time_ns = record.time_ns};
  fields.take<std::int32_t>();  // the thread
  mapping.start = fields.take();
  mapping.end = mapping.start + fields.take();
  mapping.file_offset = fields.take();
  FieldReader identity(fields.take_bytes(24));
  if ((record.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
    const auto size = identity.take<std::uint8_t>();
    identity.take_bytes(3);  // padding
    for (const std::byte part : identity.take_bytes(size))
      mapping.build_id += fmt::format("{:02x}", std::to_integer<int>(part));
  } else {
    identity.take();  // the device
    mapping.inode = identity.take();
  }
  fields.take();  // protection and flags
  mapping.path = fields.take_text();
  processes_[mapping.pid].code.map(mapping, recording_.tree());
}

void Sampler::on_sample(const Record& record) {
  SampleFields fields = parse_sample(record);
  if (fields.abi != PERF_SAMPLE_REGS_ABI_NONE && own_.covers(record.pid, record.tid, record.time_ns)) {
    if (!fields.kernel_stack.empty())
      own_.offer_kernel_stack(record.tid, fields.registers, std::move(fields.kernel_stack));
    return;
  }
  ProcessTable::Process& process = processes_[record.pid];
  CallTree& tree = recording_.tree();
  CpuSample sample{record.time_ns, record.pid, record.tid,
                   recording_.threads().intern(processes_.thread(record.pid, record.tid))};
  sample.cpu_ns = os::ns_per_second / frequency_hz_;

  if (fields.kernel_stack.empty()) process.is_executing = false;
  // While the kernel replaces or tears down a program there is no user stack, and its own is the whole one.
  const bool is_replaced =
      process.is_executing &&
      (fields.stack.bytes.empty() || !process.code.range_of(fields.registers[unwind::program_counter]));
  if (fields.abi == PERF_SAMPLE_REGS_ABI_32) {
    sample.stack = tree.push(tree.truncated_root(), "[32-bit code]");
    sample.end = unwind::WalkEnd::no_unwind_info;
  } else if (fields.abi != PERF_SAMPLE_REGS_ABI_NONE && !is_replaced) {
    unwind::unwind(process.code.ranges(), fields.registers, fields.stack, recording_.rules(), walk_);
    sample.stack = process.code.path_of(walk_, tree);
    sample.end = walk_.end;
    sample.met_absent_page =
        bring_in_absent_pages(record.tid, fields.stack, walk_, stream_.rings().stack_copy_bytes());
  }
  // Reading the kernel's names holds the recorder up, which a few threads are not worth.
  constexpr std::int64_t many_threads = 50;
  if (ended_threads_ >= many_threads && is_upkeep_of_events(fields.kernel_stack)) {
    sample.stack = tree.push(CallPath::empty, profile::profiler_frame);
    sample.end = unwind::WalkEnd::reached_root;
    fields.kernel_stack.clear();
  }
  for (std::size_t left = fields.kernel_stack.size(); left > 0; --left) {
    sample.stack = tree.push(sample.stack, CodeAddress{tree.kernel(), fields.kernel_stack[left - 1]});
  }
  if (sample.stack != CallPath::empty) listener_->on_sample(sample);
}

}  // namespace caseprof::record::perf
