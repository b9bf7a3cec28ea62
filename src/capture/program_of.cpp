#include "capture/program_of.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "os/proc.hpp"

namespace caseprof::capture {
namespace {

// A first thread that has ended names none, though the process lives on.
std::string executable_of_process(pid_t pid) {
  constexpr std::string_view deleted = " (deleted)";
  for (const pid_t tid : os::threads_of(pid)) {
    std::error_code error;
    std::string path = std::filesystem::read_symlink(os::proc_path(tid, "exe"), error);
    if (path.ends_with(deleted)) path.resize(path.size() - deleted.size());
    if (!error) return path;
  }
  return "";
}

// Another program's first file is its input, which may have a new name each time.
bool is_interpreter(const std::filesystem::path& executable) {
  constexpr std::array names{"python", "pypy",   "node", "nodejs", "ruby", "perl", "php",
                             "lua",    "luajit", "java", "dotnet", "bash", "dash"};
  const std::string name = executable.filename();
  return std::ranges::count(names, name.substr(0, name.find_first_of("0123456789"))) > 0;
}

}  // namespace

std::string program_of(pid_t pid) {
  const std::vector<std::string> words = os::command_line(pid);
  std::string executable = executable_of_process(pid);
  if (words.empty()) return executable;
  // A process that is not dumpable hides its executable.
  if (executable.empty()) return words.front();
  if (!is_interpreter(executable)) return executable;
  for (std::size_t index = 1; index < words.size(); ++index) {
    if (words[index - 1] == "-m") return executable + " -m " + words[index];
    const std::filesystem::path script = (os::working_folder(pid) / words[index]).lexically_normal();
    std::error_code ignored;
    if (std::filesystem::is_regular_file(script, ignored)) return script;
  }
  return executable;
}

}  // namespace caseprof::capture
