#include "os/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>
#include <string>
#include <thread>

#include "os/clock.hpp"
#include "os/files.hpp"

namespace caseprof::os {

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

std::vector<int> online_cpus() {
  std::vector<int> cpus;
  std::istringstream ranges(try_read_file("/sys/devices/system/cpu/online").value_or(""));
  for (int first = 0; ranges >> first; ranges.ignore()) {
    int last = first;
    if (ranges.peek() == '-') ranges.ignore() >> last;
    while (first <= last) cpus.push_back(first++);
  }
  if (!cpus.empty()) return cpus;
  // A sandbox may have no /sys.
  while (cpus.size() < std::thread::hardware_concurrency()) cpus.push_back(static_cast<int>(cpus.size()));
  return cpus;
}

std::size_t usable_cpu_count() {
  cpu_set_t allowed;
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : online_cpus().size();
}

}  // namespace caseprof::os
