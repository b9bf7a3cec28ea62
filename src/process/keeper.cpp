#include "process/keeper.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <set>

#include "os/clock.hpp"
#include "os/descriptor_limit.hpp"
#include "os/error.hpp"
#include "os/ignored_signals.hpp"
#include "os/pipe.hpp"
#include "os/proc.hpp"
#include "os/socket.hpp"
#include "process/keeper_protocol.hpp"
#include "process/sweeper.hpp"

namespace caseprof::process {
namespace {

namespace protocol = keeper_protocol;

os::Error keeper_lost() {
  return os::Error(
      "the process that watches over the cases was killed. Check that no test kills its parent, "
      "and that the machine has enough memory.");
}

os::Pipe make_pipe() {
  os::Pipe pipe = os::Pipe::one_way();
  if (!pipe.exit) throw os::system_error("cannot create a pipe");
  return pipe;
}

bool has_controlling_terminal() {
  static const bool found{os::Descriptor(::open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC))};
  return found;
}

bool is_put_down_to(const os::Latch& interrupt, os::Exit exit) {
  if (exit.succeeded()) return false;
  // The child may have died of the terminal's signal before another thread has run caseprof's handler.
  const bool may_be_on_its_way =
      has_controlling_terminal() && (exit.signal == SIGINT || exit.code == 128 + SIGINT);
  pollfd set{interrupt.descriptor(), POLLIN, 0};
  return TEMP_FAILURE_RETRY(::poll(&set, 1, may_be_on_its_way ? 200 : 0)) > 0;
}

std::string request_text(const os::Command& command) {
  const std::string& name = command.arguments.at(0);
  const bool is_path = name.find('/') != std::string::npos;
  std::string text;
  const auto append = [&text](std::string_view part) { text.append(part).push_back('\0'); };
  append(is_path ? name : std::filesystem::absolute(os::find_executable(name)).string());
  append(command.directory.string());
  for (const std::string& argument : command.arguments) append(argument);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!command.environment.contains(std::string(variable.substr(0, variable.find('='))))) append(variable);
  }
  for (const auto& [variable, value] : command.environment) {
    if (value) append(variable + "=" + *value);
  }
  return text;
}

os::Error start_failure(const os::Command& command, const protocol::Ended& ended) {
  const std::string& name = command.arguments.front();
  if (ended.failed_step == protocol::Step::enter_folder) {
    return os::system_error(fmt::format("cannot run {} in {}", name, command.directory.string()),
                            ended.error);
  }
  std::string advice;
  if (ended.error == ENOEXEC)
    advice = " It must be a program for this machine, or a script that starts with #!.";
  if (ended.error == ENOENT)
    advice = " Check that it exists, and the interpreter or loader that it names too.";
  return os::Error(fmt::format("cannot run {}: {}.{}", name, os::describe_errno(ended.error), advice));
}

}  // namespace

RunningChild::RunningChild(Keeper& keeper, pid_t pid, os::Command command, OutputRelay output)
    : keeper_(&keeper),
      pid_(pid),
      command_(std::move(command)),
      output_(std::move(output)),
      start_ns_(os::now_ns()) {}

RunningChild::RunningChild(RunningChild&& other) noexcept
    : keeper_(std::exchange(other.keeper_, nullptr)),
      pid_(other.pid_),
      command_(std::move(other.command_)),
      output_(std::move(other.output_)),
      start_ns_(other.start_ns_) {}

RunningChild::~RunningChild() {
  if (keeper_ != nullptr) keeper_->retire();
}

int RunningChild::descriptor() const { return keeper_->socket_.get(); }

void RunningChild::end_tree() const {
  os::send_value(descriptor(), protocol::Request{protocol::Order::end_tree});
}

Ending RunningChild::wait(const os::Latch* interrupt) {
  Keeper& keeper = *std::exchange(keeper_, nullptr);
  protocol::Ended ended;
  if (!os::receive_value(keeper.socket_.get(), ended)) {
    keeper.retire();
    return end_without_keeper();
  }
  Ending ending{ended.exit, ended.usage, ended.survivors, EndedBy::itself, ended.log_error};
  if (ended.was_cut_short) ending.cause = EndedBy::order;
  if (interrupt != nullptr &&
      (ended.was_cut_short ? interrupt->is_set() : is_put_down_to(*interrupt, ended.exit))) {
    ending.cause = EndedBy::interrupt;
  }
  if (ended.is_last) {
    if (interrupt == nullptr || !interrupt->is_set()) {
      os::send_value(keeper.socket_.get(), protocol::Request{protocol::Order::leave_survivors});
    } else if (!ended.was_cut_short) {
      ending.survivors = 0;
    }
    keeper.retire();
  }
  if (ended.error != 0) throw start_failure(command_, ended);
  return ending;
}

// The orphans have gone to init, so they are known only by the child's group, their parents or their output.
Ending RunningChild::end_without_keeper() {
  Ending ending{.exit = {0, SIGKILL}, .cause = EndedBy::loss_of_keeper};
  ending.usage.wall = std::chrono::nanoseconds(os::now_ns() - start_ns_);
  std::set<pid_t> stopped;  // so that none starts another unseen
  const auto stop = [&stopped](pid_t pid) {
    if (!stopped.contains(pid) && ::kill(pid, SIGSTOP) == 0) stopped.insert(pid);
  };
  for (bool grew = true; grew;) {
    const std::size_t known = stopped.size();
    std::vector<pid_t> roots = os::writers_to(output_.pipe());
    roots.push_back(pid_);
    for (const pid_t root : roots) {
      if (stopped.contains(root) && root != pid_) continue;
      stop(root);
      for (const pid_t descendant : os::descendants_of(root)) stop(descendant);
    }
    grew = stopped.size() > known;
  }
  for (const pid_t pid : stopped) {
    const os::CpuSplit used = os::cpu_with_reaped_children(pid);
    ending.usage.user += std::chrono::nanoseconds(used.user_ns);
    ending.usage.system += std::chrono::nanoseconds(used.system_ns);
    ::kill(pid, SIGKILL);
  }
  ::killpg(pid_, SIGKILL);
  output_.copy_available();
  ending.log_error = output_.error();
  return ending;
}

RunningChild HeldChild::release() && {
  if (::write(gate_.get(), "", 1) != 1) throw os::system_error("cannot release the case's process");
  return std::move(child_);
}

Keeper::~Keeper() { retire(); }

void Keeper::start() {
  if (socket_) return;
  auto [ours, theirs] = os::Pipe::two_way();
  if (!ours) throw os::system_error("cannot create a socket pair");

  std::array<std::string, 5> words{"caseprof", std::string(keeper_argument), std::to_string(theirs.get()),
                                   std::to_string(os::original_descriptor_limit().rlim_cur),
                                   std::to_string(sweep_delay())};
  const std::array<char*, 6> arguments{words[0].data(), words[1].data(), words[2].data(), words[3].data(),
                                       words[4].data()};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, theirs.get(), theirs.get());  // clears close-on-exec
  // Until its tree has ended, that may write to temporary folders.
  if (sweep_delay() >= 0) ::posix_spawn_file_actions_adddup2(&actions, sweep_delay(), sweep_delay());
  // In a group of its own it outlives a SIGKILL for caseprof's, and cleans up.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int code = ::posix_spawn(&pid_, "/proc/self/exe", &actions, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw os::system_error("cannot start the process that watches over the cases", code);
  socket_ = std::move(ours);
}

void Keeper::retire() {
  if (!socket_) return;
  socket_.close();
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

HeldChild Keeper::spawn_held(const os::Command& command, Input input, os::Descriptor log) {
  start();
  os::Pipe gate = make_pipe();
  os::Pipe output = make_pipe();
  const os::Descriptor empty(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  if (!empty) throw os::system_error("cannot open /dev/null");

  // Only the foreground process group may use the terminal, and only it is stopped by Ctrl-Z. Without one, a
  // child gets a group of its own, so that a test which signals its group does not hit caseprof or other
  // cases.
  const std::string text = request_text(command);
  const protocol::Request request{protocol::Order::spawn, has_controlling_terminal() ? ::getpgrp() : 0,
                                  static_cast<std::uint32_t>(command.arguments.size()),
                                  static_cast<std::uint32_t>(text.size()), os::signals_ignored_at_start()};
  const std::array passed{gate.exit.get(), input == Input::inherited ? STDIN_FILENO : empty.get(),
                          output.entry.get(), output.exit.get(), log.get()};
  protocol::Spawned spawned;
  if (!os::send_value(socket_.get(), request, passed) ||
      !os::send_bytes(socket_.get(), std::as_bytes(std::span(text))) ||
      !os::receive_value(socket_.get(), spawned)) {
    retire();
    throw keeper_lost();
  }
  if (spawned.error != 0)
    throw os::system_error("cannot create a process for " + command.arguments.front(), spawned.error);
  return {RunningChild(*this, spawned.pid, command, {std::move(output.exit), std::move(log)}),
          std::move(gate.entry)};
}

}  // namespace caseprof::process
