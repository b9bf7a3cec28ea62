#include "record/timed/loop_marks.hpp"

#include <linux/hw_breakpoint.h>

#include <algorithm>
#include <array>

#include "arch/arch.hpp"
#include "os/clock.hpp"
#include "os/proc.hpp"
#include "record/perf/event.hpp"
#include "symbols/elf_file.hpp"

namespace caseprof::record {
namespace {

// A shared framework has that function whether or not the program's own `main` calls it.
bool imports_reentry(const suites::LoopSymbols& wanted, pid_t pid,
                     const std::vector<os::MapsEntry>& entries) {
  const auto is_stock_main = [&wanted](const os::MapsEntry& entry) {
    return entry.path.find(wanted.main_library) != std::string::npos;
  };
  const auto file = symbols::ElfFile::open(std::filesystem::path(os::proc_path(pid, "exe")));
  if (!file || std::ranges::any_of(entries, is_stock_main)) return true;
  const std::vector<char> names = file->read<char>(file->section(".dynstr"));
  const std::string_view imports(names.data(), names.size());
  // If `main` is imported too, any library may call it.
  return imports.find(wanted.reentry) != imports.npos ||
         imports.find(std::string_view("\0main\0", 6)) != imports.npos;
}

[[gnu::noinline]] void breakpoint_subject() { asm volatile(""); }

std::optional<std::int64_t> measure_breakpoint_cost() {
  void (*volatile subject)() = breakpoint_subject;
  const os::Descriptor event =
      perf::open_event(breakpoint_at(reinterpret_cast<std::uintptr_t>(subject)), 0, -1);
  constexpr std::int64_t batches = 5;
  constexpr std::int64_t batch_size = 20;
  std::array<std::int64_t, batches> costs_ns{};
  for (std::int64_t& cost_ns : costs_ns) {
    const std::int64_t start_ns = os::now_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int hit = 0; hit < batch_size; ++hit) subject();
    cost_ns = (os::now_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) / batch_size;
  }
  // Some hypervisors accept a breakpoint and never raise it.
  std::int64_t hits = 0;
  if (::read(event.get(), &hits, sizeof hits) != sizeof hits || hits != batches * batch_size)
    return std::nullopt;
  std::ranges::sort(costs_ns);
  return costs_ns[batches / 2];
}

}  // namespace

std::optional<LoopMarks> find_loop_marks(const suites::LoopSymbols& wanted, const symbols::ObjectFile& file) {
  LoopMarks marks;
  for (const std::string_view call : wanted.calls) {
    if (call.empty()) break;
    const auto address = file.address_of_symbol(call);
    if (!address) return std::nullopt;
    marks.addresses.push_back(*address);
  }
  marks.may_execute_itself = file.address_of_symbol(wanted.reentry).has_value();
  return marks;
}

std::optional<LoopMarks> find_loop_marks(const suites::LoopSymbols& wanted, pid_t pid, CallTree& tree) {
  std::error_code ignored;
  const std::string executable = std::filesystem::read_symlink(os::proc_path(pid, "exe"), ignored);
  std::vector<os::MapsEntry> entries = os::memory_maps(pid);
  // The likely places first, since looking into a library means reading its symbols.
  std::ranges::stable_sort(entries, {}, [&](const os::MapsEntry& entry) {
    return std::pair(entry.path != executable, entry.path.find(wanted.library) == std::string::npos);
  });
  for (const os::MapsEntry& entry : entries) {
    if (!entry.executable) continue;
    const Module& module = tree[tree.module_for(
        {pid, entry.start, entry.end, entry.file_offset, entry.path, {}, entry.inode, os::now_ns()})];
    auto marks = module.object ? find_loop_marks(wanted, *module.object) : std::nullopt;
    const auto first_address = marks ? module.object->address_of_mapping(entry.file_offset) : std::nullopt;
    if (!first_address) continue;
    for (std::uint64_t& address : marks->addresses) address += entry.start - *first_address;
    if (marks->may_execute_itself && entry.path != executable)
      marks->may_execute_itself = imports_reentry(wanted, pid, entries);
    return marks;
  }
  return std::nullopt;
}

perf_event_attr breakpoint_at(std::uint64_t address) {
  perf_event_attr attributes = perf::event_attributes(PERF_TYPE_BREAKPOINT, 0);
  attributes.bp_type = HW_BREAKPOINT_X;
  attributes.bp_addr = address;
  attributes.bp_len = arch::breakpoint_length;
  attributes.sample_period = 1;
  return attributes;
}

std::optional<std::int64_t> breakpoint_cost_ns() {
  static const std::optional<std::int64_t> cost_ns = measure_breakpoint_cost();
  return cost_ns;
}

}  // namespace caseprof::record
