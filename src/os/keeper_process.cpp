// The far side of a Keeper. Single-threaded, so a forked child may do as it likes before it executes.

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "os/clock.hpp"
#include "os/keeper.hpp"
#include "os/keeper_protocol.hpp"
#include "os/mapping.hpp"
#include "os/proc.hpp"
#include "os/socket.hpp"

namespace caseprof::os {
namespace {

using namespace std::chrono_literals;
using keeper_protocol::Ended;
using keeper_protocol::Order;
using keeper_protocol::Request;
using keeper_protocol::Step;

constexpr auto time_to_clean_up = 500ms;
// A process in uninterruptible sleep, or one that became another user, outlasts SIGKILL.
constexpr auto time_to_die = 5s;

// Written by the child between fork and exec.
struct StartReport {
  std::int64_t time_ns = 0;
  Step step = Step::execute;
  int error = 0;
};

std::chrono::nanoseconds duration_of(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

class KeeperProcess {
 public:
  KeeperProcess(int socket, rlim_t descriptor_limit) : socket_(socket), descriptor_limit_(descriptor_limit) {
    ::fcntl(socket, F_SETFD, FD_CLOEXEC);
    ::prctl(PR_SET_NAME, "caseprof-keeper");
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    ::setpgid(0, 0);  // so that it outlives a SIGKILL for caseprof's group, and cleans up
    sigset_t signals;
    ::sigfillset(&signals);
    ::sigprocmask(SIG_SETMASK, &signals, &original_mask_);
    original_child_handler_ = std::signal(SIGCHLD, SIG_DFL);
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGCHLD);
    child_signals_ = Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  }

  int serve() {
    if (!start_report_ || !child_signals_) return 1;
    for (;;) {
      Request request;
      std::vector<Descriptor> passed;
      if (!receive_value(socket_.get(), request, &passed)) return 0;
      if (request.order != Order::spawn) continue;  // the tree ended by itself first
      std::string text(request.text_size, '\0');
      if (!receive_bytes(socket_.get(), std::as_writable_bytes(std::span(text)))) return 0;
      if (passed.size() != keeper_protocol::passed_count) return 1;

      start_report_.as<StartReport>() = {now_ns()};
      child_ = ::fork();
      if (child_ == 0) become(request, text, passed);
      send_value(socket_.get(), keeper_protocol::Spawned{child_, child_ < 0 ? errno : 0});
      if (child_ < 0) continue;
      passed.clear();
      watch_child();
      send_value(socket_.get(), ended_);
      if (ended_.survivors > 0) return 0;
    }
  }

 private:
  [[noreturn]] void become(const Request& request, std::string& text, const std::vector<Descriptor>& passed) {
    std::vector<char*> strings;
    for (std::size_t at = 0; at < text.size(); at += std::strlen(&text[at]) + 1) strings.push_back(&text[at]);
    strings.insert(strings.begin() + 2 + request.argument_count, nullptr);
    strings.push_back(nullptr);
    const char* executable = strings[0];
    const char* folder = strings[1];

    ::setpgid(0, request.process_group);
    ::dup2(passed[keeper_protocol::input].get(), STDIN_FILENO);
    ::dup2(passed[keeper_protocol::output].get(), STDOUT_FILENO);
    ::dup2(passed[keeper_protocol::output].get(), STDERR_FILENO);
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = descriptor_limit_;
    ::setrlimit(RLIMIT_NOFILE, &limit);
    std::signal(SIGCHLD, original_child_handler_);
    ::sigprocmask(SIG_SETMASK, &original_mask_, nullptr);

    char released = 0;
    if (TEMP_FAILURE_RETRY(::read(passed[keeper_protocol::gate].get(), &released, 1)) != 1) ::_exit(127);
    auto& report = start_report_.as<StartReport>();
    report.step = Step::enter_folder;
    if (*folder == '\0' || ::chdir(folder) == 0) {
      report = {now_ns(), Step::execute};
      ::execve(executable, &strings[2], &strings[3 + request.argument_count]);
    }
    report.error = errno;
    ::_exit(127);
  }

  void watch_child() {
    ended_ = {};
    bool has_children = true;
    while (child_ != 0) {
      std::array<pollfd, 2> waited{{{child_signals_.get(), POLLIN, 0}, {socket_.get(), POLLIN, 0}}};
      ::poll(waited.data(), waited.size(), -1);
      // An order can only be end_tree, and a closed socket means the same.
      if (waited[1].revents != 0) {
        end_tree();
        has_children = reap();
        if (child_ != 0) record_end({0, SIGKILL});
      } else {
        has_children = reap();
      }
    }
    if (!has_children) return;
    for (const pid_t survivor : descendants_of(::getpid())) {
      ++ended_.survivors;
      ended_.usage.user += std::chrono::nanoseconds(process_cpu_ns(survivor).value_or(0));
    }
  }

  // Collects the children that have ended, and tells whether any are left.
  bool reap() {
    signalfd_siginfo ignored;
    while (::read(child_signals_.get(), &ignored, sizeof ignored) > 0) {
    }
    for (;;) {
      int status = 0;
      rusage used{};
      const pid_t pid = ::wait4(-1, &status, WNOHANG | __WALL, &used);
      if (pid <= 0) return pid == 0;
      Usage& usage = ended_.usage;
      usage.user += duration_of(used.ru_utime);
      usage.system += duration_of(used.ru_stime);
      usage.peak_memory_bytes = std::max(usage.peak_memory_bytes, used.ru_maxrss * 1024);
      if (pid == child_)
        record_end(WIFSIGNALED(status) ? Exit{0, WTERMSIG(status)} : Exit{WEXITSTATUS(status)});
    }
  }

  void record_end(Exit exit) {
    const auto& report = start_report_.as<StartReport>();
    ended_.exit = exit;
    ended_.usage.wall = std::chrono::nanoseconds(now_ns() - report.time_ns);
    ended_.failed_step = report.step;
    ended_.error = report.error;
    child_ = 0;
  }

  void end_tree() {
    const auto start = std::chrono::steady_clock::now();
    const auto signal_all = [](int signal) {
      for (const pid_t pid : descendants_of(::getpid())) ::kill(pid, signal);
    };
    signal_all(SIGTERM);
    while (reap()) {
      const auto waited = std::chrono::steady_clock::now() - start;
      if (waited > time_to_die) return;
      if (waited > time_to_clean_up) signal_all(SIGKILL);
      pollfd child_ended{child_signals_.get(), POLLIN, 0};
      ::poll(&child_ended, 1, 20);
    }
  }

  Descriptor socket_;
  rlim_t descriptor_limit_;
  sigset_t original_mask_{};
  sighandler_t original_child_handler_ = SIG_DFL;
  Descriptor child_signals_;
  Mapping start_report_{-1, sizeof(StartReport)};
  pid_t child_ = 0;
  Ended ended_;
};

}  // namespace

int keeper_main(char** arguments) {
  if (arguments[0] == nullptr || arguments[1] == nullptr) return 2;
  return KeeperProcess(std::stoi(arguments[0]), std::stoull(arguments[1])).serve();
}

}  // namespace caseprof::os
