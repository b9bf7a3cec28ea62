#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/task_events.hpp"

namespace caseprof::os {

// A program to start, in caseprof's own environment but for the changes listed.
struct Command {
  std::vector<std::string> arguments;  // the first is looked up in PATH unless it has a slash
  std::map<std::string, std::optional<std::string>> environment;  // no value removes the variable
  std::filesystem::path directory;                                // empty for the current one
};

// What the kernel charged to a process and all its descendants.
struct Usage {
  std::chrono::nanoseconds wall{};
  std::chrono::nanoseconds user{};
  std::chrono::nanoseconds system{};
  std::int64_t peak_memory_bytes = 0;  // resident, of the largest process
  // Of the first process's main thread alone; none if the kernel does not tell.
  std::optional<std::chrono::nanoseconds> main_thread_cpu;
  TaskEvents events;

  std::chrono::nanoseconds cpu() const { return user + system; }
};

// How a process ended: by a signal if `signal` is not zero, else with `code`.
struct Exit {
  int code = 0;
  int signal = 0;

  static Exit of(int wait_status);
  bool succeeded() const { return code == 0 && signal == 0; }
};

// "exit status 3", or "signal SIGSEGV (Segmentation fault)".
std::string describe(Exit exit);

// The file that `name` runs. Throws if there is none or it may not be executed.
std::filesystem::path find_executable(const std::string& name);
// The file that a command would execute, as seen from the current folder.
std::filesystem::path executable_of(const Command& command);

// Whether executing the file may hide the process from its user: it is unreadable, or changes privileges.
bool runs_unobservably(const std::filesystem::path& executable);

// The command as one line for a POSIX shell. It takes the values of variables from that shell: A="$A".
std::string shell_line(const Command& command);

}  // namespace caseprof::os
