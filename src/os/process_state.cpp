#include "os/process_state.hpp"

#include <sys/syscall.h>

#include <array>
#include <set>
#include <sstream>

#include "os/clock.hpp"
#include "os/files.hpp"
#include "os/proc.hpp"

namespace caseprof::os {

std::optional<ProcessState> process_state(pid_t pid) {
  const auto stat = try_read_file(proc_path(pid, "stat"));
  const auto cpu_ns = process_cpu_ns(pid);
  if (!stat || !cpu_ns) return std::nullopt;
  // Numbered as in proc(5). The name before them may itself hold spaces and parentheses.
  enum Field { parent = 4, system = 15, reaped_user = 16, reaped_system = 17, birth = 22, resident = 24 };
  std::array<std::int64_t, resident + 1> fields{};
  std::istringstream text(stat->substr(stat->rfind(')') + 1));
  char state = 0;
  text >> state;
  for (int field = parent; field <= resident; ++field) text >> fields.at(field);
  if (!text) return std::nullopt;
  const std::int64_t tick_ns = ns_per_second / ::sysconf(_SC_CLK_TCK);
  return ProcessState{.parent = static_cast<pid_t>(fields[parent]),
                      .birth = fields[birth],
                      .cpu_ns = *cpu_ns,
                      .system_ns = fields[system] * tick_ns,
                      .reaped_cpu_ns = (fields[reaped_user] + fields[reaped_system]) * tick_ns,
                      .reaped_system_ns = fields[reaped_system] * tick_ns,
                      .resident_bytes = fields[resident] * ::getpagesize()};
}

std::optional<std::int64_t> calendar_birth_ns(pid_t pid) {
  const auto state = process_state(pid);
  if (!state) return std::nullopt;
  const std::int64_t boot_ns = now_ns(CLOCK_REALTIME) - now_ns(CLOCK_BOOTTIME);
  return boot_ns + state->birth * (ns_per_second / ::sysconf(_SC_CLK_TCK));
}

std::optional<pid_t> process_of_thread(pid_t tid) {
  constexpr std::string_view key = "\nTgid:";
  const std::string status = try_read_file(proc_path(tid, "status")).value_or("");
  const std::size_t at = status.find(key);
  if (at == std::string::npos) return std::nullopt;
  return std::stoi(status.substr(at + key.size()));
}

Descriptor watch_process(pid_t pid) {
  return Descriptor(static_cast<int>(::syscall(__NR_pidfd_open, pid, 0)));
}

std::vector<pid_t> listed_children_of(pid_t pid) {
  std::vector<pid_t> children;
  for (const pid_t tid : threads_of(pid)) {
    std::istringstream list(
        try_read_file(proc_path(pid, "task") / std::to_string(tid) / "children").value_or(""));
    for (pid_t child = 0; list >> child;) children.push_back(child);
  }
  return children;
}

std::vector<pid_t> other_descendants_of(pid_t pid) {
  static const bool kernel_lists_children = ::access("/proc/thread-self/children", R_OK) == 0;
  const pid_t self = ::getpid();
  if (!kernel_lists_children) {
    std::vector<pid_t> all = descendants_of(pid);
    if (descends_from(self, pid)) std::erase_if(all, [self](pid_t one) { return descends_from(one, self); });
    return all;
  }
  std::vector<pid_t> tree{pid};
  std::set<pid_t> seen{pid, self};
  for (std::size_t next = 0; next < tree.size(); ++next) {
    for (const pid_t child : listed_children_of(tree[next])) {
      if (seen.insert(child).second) tree.push_back(child);
    }
  }
  tree.erase(tree.begin());
  return tree;
}

}  // namespace caseprof::os
