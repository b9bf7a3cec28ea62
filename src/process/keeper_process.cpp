// The far side of a Keeper.

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <optional>

#include "os/clock.hpp"
#include "os/mapping.hpp"
#include "os/proc.hpp"
#include "os/socket.hpp"
#include "process/keeper.hpp"
#include "process/keeper_protocol.hpp"
#include "process/output_relay.hpp"
#include "process/spare_process.hpp"

namespace caseprof::process {
namespace {

using namespace std::chrono_literals;
using keeper_protocol::Ended;
using keeper_protocol::Order;
using keeper_protocol::Request;

constexpr auto time_to_clean_up = 500ms;
// A process in uninterruptible sleep, or one that became another user, outlasts SIGKILL.
constexpr auto time_to_die = 5s;

std::chrono::nanoseconds duration_of(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

class KeeperProcess {
 public:
  KeeperProcess(int socket, rlim_t descriptor_limit) : socket_(socket), inheritance_{descriptor_limit} {
    ::fcntl(socket, F_SETFD, FD_CLOEXEC);
    ::prctl(PR_SET_NAME, "caseprof-keeper");
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t signals;
    ::sigfillset(&signals);
    ::sigprocmask(SIG_SETMASK, &signals, &inheritance_.signal_mask);
    std::signal(SIGCHLD, SIG_DFL);
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGCHLD);
    child_signals_ = os::Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  }

  int serve() {
    if (!start_report_ || !child_signals_) return 1;
    for (;;) {
      if (!spare_) spare_.emplace(inheritance_, start_report_.as<StartReport>());
      Request request;
      std::vector<os::Descriptor> passed;
      if (!os::receive_value(socket_.get(), request, &passed)) return 0;
      if (request.order != Order::spawn) continue;  // the tree ended by itself first
      std::string text(request.text_size, '\0');
      if (!os::receive_bytes(socket_.get(), std::as_writable_bytes(std::span(text)))) return 0;
      if (passed.size() != keeper_protocol::passed_count) return 1;

      start_report_.as<StartReport>() = {os::now_ns()};
      // The shortage that it met may be over.
      if (spare_->spawned().pid < 0) spare_.emplace(inheritance_, start_report_.as<StartReport>());
      child_ = spare_->spawned().pid;
      if (child_ > 0) spare_->order(request, text, passed);
      os::send_value(socket_.get(), spare_->spawned());
      spare_.reset();
      if (child_ < 0) continue;
      relay_ = {std::move(passed[keeper_protocol::output_exit]), std::move(passed[keeper_protocol::log])};
      passed.clear();
      watch_child();
      os::send_value(socket_.get(), ended_);
      if (!ended_.is_last) continue;
      const bool leaves =
          os::receive_value(socket_.get(), request) && request.order == Order::leave_survivors;
      if (!leaves && !ended_.was_cut_short) end_tree();
      relay_.continue_in_background();
      return 0;
    }
  }

 private:
  void watch_child() {
    ended_ = {};
    bool has_children = true;
    while (child_ != 0) {
      const bool ordered = wait_for_event(socket_.get(), -1);
      has_children = reap();
      // The order can only be end_tree.
      if (ordered && child_ != 0) {
        ended_.was_cut_short = true;
        end_tree();
        has_children = reap();
        if (child_ != 0) record_end({0, SIGKILL});
      }
    }
    relay_.copy_available();
    ended_.log_error = relay_.error();
    ended_.is_last = has_children || relay_.pipe() >= 0;
    if (!has_children) return;
    for (const pid_t survivor : os::descendants_of(::getpid())) {
      ++ended_.survivors;
      const os::CpuSplit used = os::cpu_with_reaped_children(survivor);
      ended_.usage.user += std::chrono::nanoseconds(used.user_ns);
      ended_.usage.system += std::chrono::nanoseconds(used.system_ns);
    }
  }

  // Returns when there was output, a child has ended or `other` is readable, and tells whether it is.
  bool wait_for_event(int other, int timeout_ms) {
    std::array<pollfd, 3> waited{
        {{other, POLLIN, 0}, {relay_.pipe(), POLLIN, 0}, {child_signals_.get(), POLLIN, 0}}};
    ::poll(waited.data(), waited.size(), timeout_ms);
    if (waited[1].revents != 0) relay_.copy_available();
    return waited[0].revents != 0;
  }

  // Collects the children that have ended, and tells whether any are left.
  bool reap() {
    signalfd_siginfo ignored;
    while (::read(child_signals_.get(), &ignored, sizeof ignored) > 0) {
    }
    for (;;) {
      siginfo_t zombie{};
      if (::waitid(P_ALL, 0, &zombie, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) return false;
      const pid_t pid = zombie.si_pid;
      if (pid == 0) return true;
      if (const auto time_ns = pid == child_ ? os::thread_cpu_ns(pid, pid) : std::nullopt) {
        ended_.usage.main_thread_cpu = std::chrono::nanoseconds(*time_ns);
      }
      int status = 0;
      rusage used{};
      ::wait4(pid, &status, __WALL, &used);
      if (WIFSTOPPED(status)) continue;  // it asked its parent to trace it
      os::Usage& usage = ended_.usage;
      usage.user += duration_of(used.ru_utime);
      usage.system += duration_of(used.ru_stime);
      usage.events += {used.ru_minflt, used.ru_majflt, used.ru_nvcsw + used.ru_nivcsw};
      usage.peak_memory_bytes = std::max(usage.peak_memory_bytes, used.ru_maxrss * 1024);
      if (pid == child_) record_end(os::Exit::of(status));
    }
  }

  void record_end(os::Exit exit) {
    const auto& report = start_report_.as<StartReport>();
    ended_.exit = exit;
    ended_.usage.wall = std::chrono::nanoseconds(os::now_ns() - report.time_ns);
    ended_.failed_step = report.step;
    ended_.error = report.error;
    child_ = 0;
  }

  void end_tree() {
    const auto start = std::chrono::steady_clock::now();
    const auto signal_all = [](int signal) {
      for (const pid_t pid : os::descendants_of(::getpid())) ::kill(pid, signal);
    };
    signal_all(SIGTERM);
    while (reap()) {
      const auto waited = std::chrono::steady_clock::now() - start;
      if (waited > time_to_die) return;
      if (waited > time_to_clean_up) signal_all(SIGKILL);
      wait_for_event(-1, 20);
    }
  }

  os::Descriptor socket_;
  Inheritance inheritance_;
  os::Descriptor child_signals_;
  os::Mapping start_report_{-1, sizeof(StartReport)};
  std::optional<SpareProcess> spare_;
  pid_t child_ = 0;
  OutputRelay relay_;
  Ended ended_;
};

}  // namespace

int keeper_main(char** arguments) {
  if (arguments[0] == nullptr || arguments[1] == nullptr || arguments[2] == nullptr) return 2;
  const int sweep_delay = std::stoi(arguments[2]);
  ::fcntl(sweep_delay, F_SETFD, FD_CLOEXEC);
  return KeeperProcess(std::stoi(arguments[0]), std::stoull(arguments[1])).serve();
}

}  // namespace caseprof::process
