#include "os/keeper.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>

#include "os/error.hpp"
#include "os/keeper_protocol.hpp"
#include "os/socket.hpp"

namespace caseprof::os {
namespace {

namespace protocol = keeper_protocol;

const rlimit& original_descriptor_limit() {
  static const rlimit limit = [] {
    rlimit current{};
    ::getrlimit(RLIMIT_NOFILE, &current);
    return current;
  }();
  return limit;
}

Error keeper_lost() {
  return Error(
      "the process that watches over the cases was killed. Check that no test kills its parent, "
      "and that the machine has enough memory.");
}

std::string request_text(const Command& command) {
  const std::string& name = command.arguments.at(0);
  const bool is_path = name.find('/') != std::string::npos;
  std::string text;
  const auto append = [&text](std::string_view part) { text.append(part).push_back('\0'); };
  append(is_path ? name : std::filesystem::absolute(find_executable(name)).string());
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

Error start_failure(const Command& command, const protocol::Ended& ended) {
  const std::string& name = command.arguments.front();
  if (ended.failed_step == protocol::Step::enter_folder) {
    return system_error(fmt::format("cannot run {} in {}", name, command.directory.string()), ended.error);
  }
  std::string advice;
  if (ended.error == ENOEXEC)
    advice = " It must be a program for this machine, or a script that starts with #!.";
  if (ended.error == ENOENT)
    advice = " Check that it exists, and the interpreter or loader that it names too.";
  return Error(fmt::format("cannot run {}: {}.{}", name, describe_errno(ended.error), advice));
}

}  // namespace

void raise_descriptor_limit() {
  const rlimit raised{original_descriptor_limit().rlim_max, original_descriptor_limit().rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &raised);
}

RunningChild::RunningChild(Keeper& keeper, pid_t pid, Command command)
    : keeper_(&keeper), pid_(pid), command_(std::move(command)) {}

RunningChild::RunningChild(RunningChild&& other) noexcept
    : keeper_(std::exchange(other.keeper_, nullptr)), pid_(other.pid_), command_(std::move(other.command_)) {}

RunningChild::~RunningChild() {
  if (keeper_ != nullptr) keeper_->retire();
}

int RunningChild::descriptor() const { return keeper_->socket_.get(); }

void RunningChild::end_tree() const {
  send_value(descriptor(), protocol::Request{protocol::Order::end_tree});
}

Ending RunningChild::wait() {
  Keeper& keeper = *std::exchange(keeper_, nullptr);
  protocol::Ended ended;
  const bool received = receive_value(keeper.socket_.get(), ended);
  if (!received || ended.survivors > 0) keeper.retire();
  if (!received) throw keeper_lost();
  if (ended.error != 0) throw start_failure(command_, ended);
  return {ended.exit, ended.usage, ended.survivors};
}

RunningChild HeldChild::release() && {
  if (::write(gate_.get(), "", 1) != 1) throw system_error("cannot release the case's process");
  return std::move(child_);
}

Keeper::~Keeper() { retire(); }

void Keeper::start() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw system_error("cannot create a socket pair");
  }
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);

  std::array<std::string, 4> words{"caseprof", std::string(keeper_argument), std::to_string(theirs.get()),
                                   std::to_string(original_descriptor_limit().rlim_cur)};
  const std::array<char*, 5> arguments{words[0].data(), words[1].data(), words[2].data(), words[3].data()};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, theirs.get(), theirs.get());  // clears close-on-exec
  const int code = ::posix_spawn(&pid_, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw system_error("cannot start the process that watches over the cases", code);
  socket_ = std::move(ours);
}

void Keeper::retire() {
  if (!socket_) return;
  socket_.close();
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

HeldChild Keeper::spawn_held(const Command& command, Input input, const Descriptor& output) {
  if (!socket_) start();
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_error("cannot create a pipe");
  const Descriptor gate_exit(ends[0]);
  Descriptor gate(ends[1]);
  const Descriptor empty(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  if (!empty) throw system_error("cannot open /dev/null");

  // Only the foreground process group may read the terminal. Any other child gets a group of its own, so
  // that a test which signals its group does not hit caseprof or the cases beside it.
  const bool reads_terminal = input == Input::inherited && ::isatty(STDIN_FILENO) != 0;
  const std::string text = request_text(command);
  const protocol::Request request{protocol::Order::spawn, reads_terminal ? ::getpgrp() : 0,
                                  static_cast<std::uint32_t>(command.arguments.size()),
                                  static_cast<std::uint32_t>(text.size())};
  const std::array passed{gate_exit.get(), input == Input::inherited ? STDIN_FILENO : empty.get(),
                          output.get()};
  protocol::Spawned spawned;
  if (!send_value(socket_.get(), request, passed) ||
      !send_bytes(socket_.get(), std::as_bytes(std::span(text))) || !receive_value(socket_.get(), spawned)) {
    retire();
    throw keeper_lost();
  }
  if (spawned.error != 0)
    throw system_error("cannot create a process for " + command.arguments.front(), spawned.error);
  return {RunningChild(*this, spawned.pid, command), std::move(gate)};
}

}  // namespace caseprof::os
