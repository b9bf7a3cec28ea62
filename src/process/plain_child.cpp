#include "process/plain_child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "os/clock.hpp"
#include "os/descriptor_limit.hpp"
#include "os/error.hpp"
#include "os/ignored_signals.hpp"
#include "os/pipe.hpp"
#include "os/proc.hpp"
#include "os/process_state.hpp"

namespace caseprof::process {
namespace {

bool has_ended_by(const os::Descriptor& process, std::int64_t deadline_ns) {
  constexpr std::int64_t ns_per_ms = 1'000'000;
  pollfd ending{process.get(), POLLIN, 0};
  const auto left_ms = static_cast<int>(std::max<std::int64_t>(deadline_ns - os::now_ns(), 0) / ns_per_ms);
  return TEMP_FAILURE_RETRY(::poll(&ending, 1, left_ms)) > 0;
}

void end_with_descendants(pid_t pid) {
  std::vector<os::Descriptor> tree;
  tree.push_back(os::watch_process(pid));
  for (const pid_t descendant : os::descendants_of(pid)) tree.push_back(os::watch_process(descendant));
  std::erase_if(tree, [](const os::Descriptor& process) { return !process; });
  const auto send = [](const os::Descriptor& process, int signal) {
    ::syscall(__NR_pidfd_send_signal, process.get(), signal, nullptr, 0);
  };
  for (const os::Descriptor& process : tree) send(process, SIGTERM);
  const std::int64_t deadline_ns = os::now_ns() + os::ns_per_second / 2;
  for (const os::Descriptor& process : tree) {
    if (!has_ended_by(process, deadline_ns)) send(process, SIGKILL);
  }
}

}  // namespace

PlainChild::PlainChild(const std::filesystem::path& executable, std::vector<std::string> arguments) {
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  const rlimit descriptor_limit = os::original_descriptor_limit();
  const pid_t parent = ::getpid();
  auto [failure_exit, failure_entry] = os::Pipe::one_way();
  if (!failure_exit) throw os::system_error("cannot create a pipe");
  std::signal(SIGCHLD, SIG_DFL);  // or the exit status is discarded

  pid_ = ::fork();
  if (pid_ < 0) throw os::system_error("cannot start " + arguments.front());
  if (pid_ == 0) {
    os::ignore_only(os::signals_ignored_at_start());
    ::setrlimit(RLIMIT_NOFILE, &descriptor_limit);
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (::getppid() == parent) ::execv(executable.c_str(), words.data());
    const int code = errno;
    [[maybe_unused]] const auto written = ::write(failure_entry.get(), &code, sizeof code);
    ::_exit(127);
  }
  failure_entry.close();
  ending_ = os::watch_process(pid_);
  int code = errno;
  if (ending_ && TEMP_FAILURE_RETRY(::read(failure_exit.get(), &code, sizeof code)) == 0) return;
  ::kill(pid_, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
  throw os::system_error("cannot start " + arguments.front(), code);
}

os::Exit PlainChild::end() {
  if (exit_) return *exit_;
  if (!has_ended_by(ending_, 0)) end_with_descendants(pid_);
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(pid_, &status, 0));
  return exit_.emplace(os::Exit::of(status));
}

}  // namespace caseprof::process
