#include "os/command.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "os/error.hpp"
#include "os/hidden_values.hpp"

namespace caseprof::os {
namespace {

bool is_program(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

}  // namespace

Exit Exit::of(int wait_status) {
  return WIFSIGNALED(wait_status) ? Exit{0, WTERMSIG(wait_status)} : Exit{WEXITSTATUS(wait_status)};
}

std::string describe(Exit exit) {
  if (exit.signal == 0) return fmt::format("exit status {}", exit.code);
  // glibc has these only from 2.32 on.
  constexpr std::array names{"HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",  "FPE",
                             "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM", "STKFLT",
                             "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",  "XCPU",
                             "XFSZ", "VTALRM", "PROF", "WINCH", "POLL", "PWR",  "SYS"};
  static_assert(names.size() == SIGSYS);
  if (exit.signal < 0 || exit.signal > SIGSYS) return fmt::format("signal {}", exit.signal);
  return fmt::format("signal SIG{} ({})", names[exit.signal - 1], ::strsignal(exit.signal));
}

std::filesystem::path find_executable(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    if (is_program(name)) return name;
    if (::access(name.c_str(), F_OK) != 0) {
      throw Error(fmt::format("cannot run {}: {}. Check the path, and that the program has been built.", name,
                              describe_errno(errno)));
    }
    if (std::filesystem::is_directory(name)) {
      throw Error(fmt::format("cannot run {}: it is a folder. Name the test program inside it.", name));
    }
    throw Error(fmt::format("cannot run {}: it is not executable. Allow that with `chmod +x`.", name));
  }
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    auto candidate = std::filesystem::path(folder.empty() ? "." : folder) / name;
    if (is_program(candidate)) return candidate;
  }
  throw Error(fmt::format(
      "cannot run {}: command not found in PATH. {}", name,
      is_program(name) ? "For the one in this folder, write ./" + name : "Give the program's path."));
}

std::filesystem::path executable_of(const Command& command) {
  const std::string& name = command.arguments.at(0);
  return name.find('/') != std::string::npos ? command.directory / name : find_executable(name);
}

bool runs_unobservably(const std::filesystem::path& executable) {
  struct stat file {};
  if (::stat(executable.c_str(), &file) != 0) return false;
  return ::access(executable.c_str(), R_OK) != 0 ||
         ((file.st_mode & S_ISUID) != 0 && file.st_uid != ::getuid()) ||
         ((file.st_mode & S_ISGID) != 0 && file.st_gid != ::getgid()) ||
         (::getuid() != 0 && ::getxattr(executable.c_str(), "security.capability", nullptr, 0) > 0);
}

std::string shell_line(const Command& command) {
  std::string removed;
  std::string assigned;
  for (const auto& [name, value] : command.environment) {
    if (value) {
      assigned += shell_word(name + "=" + *value) + " ";
    } else if (std::getenv(name.c_str()) != nullptr) {
      removed += "-u " + shell_word(name) + " ";
    }
  }
  std::string line = command.directory.empty() ? "" : "cd " + shell_word(command.directory.string()) + " && ";
  if (!removed.empty() || !assigned.empty()) line += "env " + removed + assigned;
  for (const std::string& argument : command.arguments) line += shell_word(argument) + " ";
  if (!line.empty()) line.pop_back();
  return hide_values(line, Syntax::shell);
}

}  // namespace caseprof::os
