#include "os/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <set>
#include <sstream>
#include <string>
#include <thread>

#include "os/clock.hpp"
#include "os/files.hpp"
#include "os/proc.hpp"

namespace caseprof::os {
namespace {

using CpuMask = std::array<unsigned long, 8192 / 64>;  // the most that Linux is built for

std::vector<int> allowed_cpus() {
  CpuMask mask{};
  std::vector<int> cpus;
  const bool is_known = ::sched_getaffinity(0, sizeof mask, reinterpret_cast<cpu_set_t*>(mask.data())) == 0;
  for (unsigned cpu = 0; cpu < 64 * mask.size(); ++cpu) {
    if (is_known ? (mask[cpu / 64] >> cpu % 64 & 1) != 0 : cpu < std::thread::hardware_concurrency())
      cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

}  // namespace

std::optional<std::int64_t> read_sysctl(std::string_view name) {
  std::int64_t value = 0;
  std::istringstream text(try_read_file(std::filesystem::path("/proc/sys") / name).value_or(""));
  if (text >> value) return value;
  return std::nullopt;
}

std::int64_t uncharged_cpu_ns() {
  std::istringstream totals(try_read_file("/proc/stat").value_or(""));
  std::string skipped;
  for (int field = 0; field < 6; ++field) totals >> skipped;  // "cpu", then user to iowait
  std::int64_t interrupts = 0;
  std::int64_t soft_interrupts = 0;
  std::int64_t stolen = 0;
  totals >> interrupts >> soft_interrupts >> stolen;
  return (interrupts + soft_interrupts + stolen) * (ns_per_second / ::sysconf(_SC_CLK_TCK));
}

std::int64_t recent_uncharged_cpu_ns() {
  constexpr std::int64_t tick_ns = 10'000'000;
  thread_local std::int64_t read_at_ns = 0;
  thread_local std::int64_t uncharged_ns = 0;
  if (const std::int64_t time_ns = now_ns(); time_ns > read_at_ns + tick_ns)
    std::tie(read_at_ns, uncharged_ns) = std::pair(time_ns, uncharged_cpu_ns());
  return uncharged_ns;
}

std::int64_t clock_offset_ns(pid_t pid) {
  std::istringstream offsets(try_read_file(proc_path(pid, "timens_offsets")).value_or(""));
  std::string clock;  // the monotonic one is first
  std::int64_t seconds = 0;
  std::int64_t nanoseconds = 0;
  offsets >> clock >> seconds >> nanoseconds;
  return seconds * ns_per_second + nanoseconds;
}

std::int64_t own_clock_offset_ns() {
  static const std::int64_t offset_ns = clock_offset_ns(::getpid());
  return offset_ns;
}

void allow_every_cpu() {
  CpuMask all;
  all.fill(~0UL);
  ::sched_setaffinity(0, sizeof all, reinterpret_cast<const cpu_set_t*>(all.data()));
}

std::vector<int> reachable_cpus() {
  std::vector<int> cpus;
  // A thread of its own asks, so that no other's affinity changes.
  std::jthread([&cpus] {
    allow_every_cpu();
    cpus = allowed_cpus();
  }).join();
  return cpus;
}

std::vector<int> known_cpus() {
  const std::vector<int> reachable = reachable_cpus();
  std::set<int> cpus(reachable.begin(), reachable.end());
  std::istringstream ranges(try_read_file("/sys/devices/system/cpu/online").value_or(""));
  for (int first = 0; ranges >> first; ranges.ignore()) {
    int last = first;
    if (ranges.peek() == '-') ranges.ignore() >> last;
    while (first <= last) cpus.insert(first++);
  }
  return {cpus.begin(), cpus.end()};
}

std::size_t usable_cpu_count() { return allowed_cpus().size(); }

}  // namespace caseprof::os
