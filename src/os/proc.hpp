#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What /proc says about processes. A process that has gone gives empty answers.
namespace caseprof::os {

std::filesystem::path proc_path(pid_t pid, std::string_view entry);

inline constexpr std::string_view vdso_name = "[vdso]";

struct MapsEntry {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t inode = 0;
  bool executable = false;
  std::string path;  // empty for anonymous memory
};

std::vector<MapsEntry> memory_maps(pid_t pid);
// Stops short at the first page that is not mapped. If it reads nothing, errno says why.
std::size_t read_memory_of(pid_t tid, std::uint64_t address, std::span<std::byte> bytes);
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
// The CPU time of one thread, which may be a zombie. For one that is running it lags by up to a tick.
std::optional<std::int64_t> thread_cpu_ns(pid_t pid, pid_t tid);

struct CpuSplit {
  std::int64_t user_ns = 0;
  std::int64_t system_ns = 0;
};

// The CPU time of a process and of the children that it has waited for.
CpuSplit cpu_with_reaped_children(pid_t pid);

}  // namespace caseprof::os
