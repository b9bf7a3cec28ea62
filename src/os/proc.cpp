#include "os/proc.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>
#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <map>
#include <sstream>

#include "os/clock.hpp"
#include "os/files.hpp"

namespace caseprof::os {
namespace {

std::vector<pid_t> numbered_entries(const std::filesystem::path& folder) {
  std::vector<pid_t> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    pid_t number = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), number).ec == std::errc())
      numbers.push_back(number);
  }
  return numbers;
}

std::istringstream text_of(const std::filesystem::path& path) {
  return std::istringstream(try_read_file(path).value_or(""));
}

// The fields of /proc/PID/stat from the given one on, numbered as in proc(5).
std::istringstream stat_fields(pid_t pid, int first) {
  // The name, in parentheses, may itself hold spaces and parentheses.
  const std::string stat = text_of(proc_path(pid, "stat")).str();
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < first; ++field) fields >> skipped;
  return fields;
}

// gVisor's list leaves it nameless.
void name_vdso(pid_t pid, std::vector<MapsEntry>& entries) {
  if (std::ranges::count(entries, vdso_name, &MapsEntry::path) != 0) return;
  const std::string vector = try_read_file(proc_path(pid, "auxv")).value_or("");
  for (std::size_t offset = 0; offset + sizeof(Elf64_auxv_t) <= vector.size();
       offset += sizeof(Elf64_auxv_t)) {
    Elf64_auxv_t item{};
    std::memcpy(&item, vector.data() + offset, sizeof item);
    if (item.a_type != AT_SYSINFO_EHDR) continue;
    const auto found = std::ranges::find(entries, item.a_un.a_val, &MapsEntry::start);
    if (found != entries.end() && found->path.empty()) found->path = vdso_name;
  }
}

}  // namespace

std::filesystem::path proc_path(pid_t pid, std::string_view entry) {
  return std::filesystem::path("/proc") / std::to_string(pid) / entry;
}

std::vector<MapsEntry> memory_maps(pid_t pid) {
  std::vector<MapsEntry> entries;
  auto lines = text_of(proc_path(pid, "maps"));
  // A first thread that has ended shows no mappings, though the process lives on.
  if (lines.view().empty()) {
    if (const auto threads = threads_of(pid); threads.size() > 1)
      lines = text_of(proc_path(threads.back(), "maps"));
  }
  for (std::string line; std::getline(lines, line);) {
    MapsEntry entry;
    char permissions[5] = {};
    int path_start = 0;
    if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n", &entry.start,
                    &entry.end, permissions, &entry.file_offset, &entry.inode, &path_start) != 5) {
      continue;
    }
    entry.executable = permissions[2] == 'x';
    entry.path = line.substr(path_start);
    entries.push_back(std::move(entry));
  }
  name_vdso(pid, entries);
  return entries;
}

std::size_t read_memory_of(pid_t tid, std::uint64_t address, std::span<std::byte> bytes) {
  const iovec here{bytes.data(), bytes.size()};
  const iovec there{reinterpret_cast<void*>(address), bytes.size()};
  ssize_t size = ::process_vm_readv(tid, &here, 1, &there, 1, 0);
  if (size < 0 && errno != EFAULT && errno != ESRCH) {
    // Some seccomp filters deny that call, though the same permission opens this file.
    const Descriptor memory(::open(proc_path(tid, "mem").c_str(), O_RDONLY | O_CLOEXEC));
    size = ::pread(memory.get(), bytes.data(), bytes.size(), static_cast<off_t>(address));
  }
  return std::max<ssize_t>(size, 0);
}

std::vector<pid_t> threads_of(pid_t pid) { return numbered_entries(proc_path(pid, "task")); }

std::vector<int> descriptors_of(pid_t pid) { return numbered_entries(proc_path(pid, "fd")); }

std::vector<pid_t> writers_to(int pipe) {
  struct stat status {};
  if (::fstat(pipe, &status) != 0) return {};
  const std::string name = "pipe:[" + std::to_string(status.st_ino) + "]";
  std::vector<pid_t> writers = numbered_entries("/proc");
  std::erase_if(writers, [&name](pid_t pid) {
    std::error_code ignored;
    return std::filesystem::read_symlink(proc_path(pid, "fd/1"), ignored) != name &&
           std::filesystem::read_symlink(proc_path(pid, "fd/2"), ignored) != name;
  });
  return writers;
}

pid_t parent_of(pid_t pid) {
  pid_t parent = 0;
  stat_fields(pid, 4) >> parent;
  return parent;
}

std::vector<pid_t> descendants_of(pid_t pid) {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t process : numbered_entries("/proc")) children.emplace(parent_of(process), process);
  std::vector<pid_t> tree{pid};
  for (std::size_t next = 0; next < tree.size(); ++next) {
    while (auto child = children.extract(tree[next])) tree.push_back(child.mapped());
  }
  tree.erase(tree.begin());
  return tree;
}

bool descends_from(pid_t pid, pid_t ancestor) {
  while (pid > 0 && pid != ancestor) pid = parent_of(pid);
  return pid == ancestor;
}

std::vector<std::string> command_line(pid_t pid) {
  std::vector<std::string> arguments;
  auto text = text_of(proc_path(pid, "cmdline"));
  for (std::string argument; std::getline(text, argument, '\0');) arguments.push_back(argument);
  return arguments;
}

std::filesystem::path working_folder(pid_t pid) {
  std::error_code ignored;
  return std::filesystem::read_symlink(proc_path(pid, "cwd"), ignored);
}

std::string thread_name(pid_t pid, pid_t tid) {
  std::string name = text_of(proc_path(pid, "task") / std::to_string(tid) / "comm").str();
  if (name.ends_with('\n')) name.pop_back();
  return name;
}

pid_t pid_in_own_namespace(pid_t pid) {
  auto lines = text_of(proc_path(pid, "status"));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("NSpid:")) return std::stoi(line.substr(line.rfind('\t')));
  }
  return pid;
}

std::optional<std::int64_t> process_cpu_ns(pid_t pid) {
  clockid_t clock = 0;
  timespec time{};
  if (::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &time) != 0) return std::nullopt;
  return to_ns(time);
}

std::optional<std::int64_t> thread_cpu_ns(pid_t pid, pid_t tid) {
  std::int64_t time_ns = 0;  // stays so where the kernel keeps no statistics
  text_of(proc_path(pid, "task") / std::to_string(tid) / "schedstat") >> time_ns;
  return time_ns > 0 ? std::optional(time_ns) : std::nullopt;
}

CpuSplit cpu_with_reaped_children(pid_t pid) {
  std::int64_t system = 0;
  std::int64_t children_user = 0;
  std::int64_t children_system = 0;
  stat_fields(pid, 15) >> system >> children_user >> children_system;
  const std::int64_t tick_ns = ns_per_second / ::sysconf(_SC_CLK_TCK);
  // The process's clock is exact, where ticks are rounded down.
  const std::int64_t user_ns = std::max<std::int64_t>(process_cpu_ns(pid).value_or(0) - system * tick_ns, 0);
  return {user_ns + children_user * tick_ns, (system + children_system) * tick_ns};
}

}  // namespace caseprof::os
