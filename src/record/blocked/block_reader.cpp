#include "record/blocked/block_reader.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <limits>

#include "os/clock.hpp"
#include "os/proc.hpp"
#include "record/blocked/system_calls.hpp"
#include "unwind/hidden_registers.hpp"

namespace caseprof::record {
namespace {

constexpr std::size_t first_copy_bytes = 16 << 10;
constexpr std::size_t largest_copy_bytes = 8 << 20;
constexpr std::size_t copy_growth = 8;
// After this long another library may have taken the place of one that /proc showed.
constexpr std::int64_t mapped_code_life_ns = 50'000'000;
constexpr std::string_view unknown_wait_frame = "[blocked]";

// glibc joins in a function that only its debug symbols name, by waiting while a word holds the thread's id.
bool is_joining(const KernelEntry& entry, pid_t pid) {
  if (entry.system_call != SYS_futex || !entry.registers.has(arch::system_call_arguments[2])) return false;
  const auto operation = static_cast<int>(entry.registers[arch::system_call_arguments[1]]);
  const auto expected = static_cast<pid_t>(entry.registers[arch::system_call_arguments[2]]);
  constexpr pid_t highest_lock_state = 3;
  return (operation & ~FUTEX_CLOCK_REALTIME) == FUTEX_WAIT_BITSET && expected > highest_lock_state &&
         ::access(os::proc_path(pid, "task/" + std::to_string(expected)).c_str(), F_OK) == 0;
}

}  // namespace

std::optional<Block> BlockReader::read(TaskFiles& task, const SchedulerCounts& counts,
                                       const TaskStatus& status, MappedCode& mapped) {
  CallTree& tree = recording_.tree();
  const auto text = task.system_call();
  const auto entry = text ? parse_kernel_entry(*text) : std::nullopt;
  if (text && !entry) return std::nullopt;
  std::string reason(unknown_wait_frame);
  if (entry) reason = wait_frame(entry->system_call);
  if (entry && is_joining(*entry, task.pid())) reason = join_frame;
  if (status.is_stopped()) reason = "[stopped]";

  const std::uint64_t top = entry ? entry->registers[unwind::stack_pointer] : 0;
  for (std::size_t wanted = first_copy_bytes;; wanted *= copy_growth) {
    if (copy_.size() < wanted) copy_.resize(wanted);
    const std::size_t size = entry ? os::read_memory_of(task.tid(), top, std::span(copy_).first(wanted)) : 0;
    const bool is_refused = !entry || (size == 0 && errno != EFAULT && errno != ESRCH && errno != EIO);
    if (task.counts() != counts) return std::nullopt;
    if (is_refused) return Block{tree.push(tree.truncated_root(), reason), Block::Extent::refused};

    const AddressSpace& code = walk(task, entry->registers, {top, std::span(copy_).first(size)}, mapped);
    const bool may_need_more =
        walk_.end == unwind::WalkEnd::copy_exhausted || walk_.end == unwind::WalkEnd::unknown_register;
    if (may_need_more && size == wanted && wanted < largest_copy_bytes) continue;

    // 32-bit programs number their system calls differently.
    if (walk_.end != unwind::WalkEnd::reached_root && top <= std::numeric_limits<std::uint32_t>::max())
      reason = unknown_wait_frame;
    if (entry->system_call >= 0 && is_in_probe(code)) reason = profile::profiler_frame;
    python::WovenStack stack{{}, walk_.end};
    if (auto* interpreter = interpreters_.find(task.pid())) {
      python::Frames frames =
          interpreters_.read_blocked(*interpreter, task.tid(), {top, std::span(copy_).first(size)});
      if (task.counts() != counts) return std::nullopt;
      stack = interpreters_.stack_of(*interpreter->process, walk_, code, frames);
      if (entry->system_call == SYS_futex &&
          interpreter->is_gil(entry->registers[arch::system_call_arguments[0]]))
        reason = gil_wait_frame;
    } else {
      stack.path = code.path_of(walk_, tree);
    }
    const bool is_whole = stack.end == unwind::WalkEnd::reached_root;
    return Block{tree.push(stack.path, reason), is_whole ? Block::Extent::whole : Block::Extent::truncated,
                 stack.end};
  }
}

const AddressSpace& BlockReader::walk(const TaskFiles& task, const unwind::Registers& registers,
                                      unwind::StackCopy stack, MappedCode& mapped) {
  const unwind::MemoryReader memory = std::bind_front(os::read_memory_of, task.tid());
  const auto knows_the_code = [&](const AddressSpace& code) {
    unwind::unwind(code.ranges(), registers, stack, recording_.rules(), walk_);
    unwind::recover_hidden_registers(code.ranges(), stack, memory, recording_.rules(), walk_);
    return walk_.end != unwind::WalkEnd::no_unwind_info;
  };
  if (const AddressSpace* code = cpu_.engine().code_of(task.pid()); code != nullptr && knows_the_code(*code))
    return *code;
  if (os::now_ns() - mapped.read_ns < mapped_code_life_ns && knows_the_code(mapped.space))
    return mapped.space;
  mapped.space.read_from_proc(task.pid(), recording_.tree());
  mapped.read_ns = os::now_ns();
  knows_the_code(mapped.space);
  return mapped.space;
}

// The probe makes its own system calls, and none on the program's behalf.
bool BlockReader::is_in_probe(const AddressSpace& code) const {
  if (walk_.frames.empty()) return false;
  const std::string_view path = recording_.tree()[code.code_at(walk_.frames.front()).module].path;
  return path.substr(path.rfind('/') + 1).starts_with("libcaseprof.so");
}

}  // namespace caseprof::record
