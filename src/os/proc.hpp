#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What /proc says about processes and this machine. A process that has gone gives empty answers.
namespace caseprof::os {

std::filesystem::path proc_path(pid_t pid, std::string_view entry);

struct MapsEntry {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t inode = 0;
  bool executable = false;
  std::string path;  // empty for anonymous memory
};

std::vector<MapsEntry> memory_maps(pid_t pid);
std::vector<pid_t> threads_of(pid_t pid);
std::vector<int> descriptors_of(pid_t pid);
// The processes whose standard output or error is this pipe.
std::vector<pid_t> writers_to(int pipe);
pid_t parent_of(pid_t pid);
// Parents come before their children.
std::vector<pid_t> descendants_of(pid_t pid);
bool descends_from(pid_t pid, pid_t ancestor);
std::vector<std::string> command_line(pid_t pid);
std::filesystem::path working_folder(pid_t pid);
std::string thread_name(pid_t pid, pid_t tid);
// The id that the process has in its own namespace.
pid_t pid_in_own_namespace(pid_t pid);
// The CPU time of all its threads, ended ones too.
std::optional<std::int64_t> process_cpu_ns(pid_t pid);
// The CPU time of one thread, which may be a zombie.
std::optional<std::int64_t> thread_cpu_ns(pid_t pid, pid_t tid);

struct CpuSplit {
  std::int64_t user_ns = 0;
  std::int64_t system_ns = 0;
};

// The CPU time of a process and of the children that it has waited for.
CpuSplit cpu_with_reaped_children(pid_t pid);

// A number under /proc/sys, such as "kernel/perf_event_paranoid".
std::optional<std::int64_t> read_sysctl(std::string_view name);
// The time that all CPUs have lost to a hypervisor and to interrupts, which no process need be charged for.
std::int64_t uncharged_cpu_ns();
std::vector<int> online_cpus();
// How many CPUs this process may run on.
std::size_t usable_cpu_count();

}  // namespace caseprof::os
