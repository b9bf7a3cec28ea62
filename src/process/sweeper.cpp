#include "process/sweeper.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "os/descriptor.hpp"
#include "os/newer_calls.hpp"
#include "os/pipe.hpp"

namespace caseprof::process {
namespace {

std::atomic<bool> sweepers_are_allowed;

class Sweepers {
 public:
  Sweepers() {
    os::Pipe pipe = os::Pipe::one_way();
    exit_ = std::move(pipe.exit);
    entry_ = std::move(pipe.entry);
  }
  Sweepers(const Sweepers&) = delete;
  Sweepers& operator=(const Sweepers&) = delete;
  // An orderly end has left nothing to sweep.
  ~Sweepers() {
    for (const auto& [folder, pid] : started_) {
      if (::waitpid(pid, nullptr, WNOHANG) == 0 && ::kill(pid, SIGKILL) == 0)
        TEMP_FAILURE_RETRY(::waitpid(pid, nullptr, 0));
    }
  }

  int delay() const { return entry_.get(); }

  std::string prefix_for(const std::filesystem::path& folder) {
    const std::lock_guard lock(mutex_);
    if (sweepers_are_allowed && exit_ && !started_.contains(folder)) start(folder);
    return prefix_;
  }

 private:
  // It gets the folder as its output and makes that its working folder, which also keeps a private mount
  // alive.
  void start(const std::filesystem::path& folder) {
    std::array<std::string, 3> words{"caseprof", std::string(sweeper_argument), prefix_};
    const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data()};
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, exit_.get(), STDIN_FILENO);
    ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, folder.c_str(), O_PATH | O_DIRECTORY, 0);
    // In a session of its own it outlives a signal for caseprof's group or terminal.
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    if (pid_t pid = 0;
        ::posix_spawn(&pid, "/proc/self/exe", &actions, &attributes, arguments.data(), environ) == 0)
      started_[folder] = pid;
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
  }

  const std::string prefix_ = fmt::format("caseprof-{}-{:08x}", ::getpid(), std::random_device()());
  os::Descriptor exit_;
  os::Descriptor entry_;
  std::mutex mutex_;
  std::map<std::filesystem::path, pid_t> started_;
};

Sweepers& sweepers() {
  static Sweepers all;
  return all;
}

void sweep_folder(const std::filesystem::path& folder) {
  // A trace instance goes with its files, but is busy until the last of the dead process's descriptors is
  // closed.
  for (int attempts_left = 500; attempts_left > 0; --attempts_left) {
    if (::rmdir(folder.c_str()) == 0) return;
    if (errno != EBUSY) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  std::error_code ignored;
  if (struct stat found{};
      errno == ENOTEMPTY && ::lstat(folder.c_str(), &found) == 0 && found.st_uid == ::geteuid())
    std::filesystem::remove_all(folder, ignored);
}

}  // namespace

std::string swept_prefix(const std::filesystem::path& folder) { return sweepers().prefix_for(folder); }

void allow_sweepers() { sweepers_are_allowed = true; }

int sweep_delay() { return sweepers().delay(); }

int sweeper_main(char** arguments) {
  if (arguments[0] == nullptr || !std::string_view(arguments[0]).starts_with("caseprof-")) return 2;
  ::prctl(PR_SET_NAME, "caseprof-sweep");
  if (::fchdir(STDOUT_FILENO) != 0) return 2;
  os::close_from(STDOUT_FILENO);
  if (char never = 0; TEMP_FAILURE_RETRY(::read(STDIN_FILENO, &never, 1)) != 0) return 1;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(".", ignored)) {
    if (entry.path().filename().string().starts_with(arguments[0])) sweep_folder(entry.path());
  }
  return 0;
}

}  // namespace caseprof::process
