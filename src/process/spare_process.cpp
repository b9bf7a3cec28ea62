#include "process/spare_process.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cstring>
#include <vector>

#include "os/clock.hpp"
#include "os/ignored_signals.hpp"
#include "os/pipe.hpp"
#include "os/socket.hpp"

namespace caseprof::process {
namespace {

[[noreturn]] void await_order(int socket, const Inheritance& inheritance, StartReport& report) {
  constexpr int not_executed = 127;
  keeper_protocol::Request request;
  std::vector<os::Descriptor> passed;
  if (!os::receive_value(socket, request, &passed)) ::_exit(not_executed);
  std::string text(request.text_size, '\0');
  if (!os::receive_bytes(socket, std::as_writable_bytes(std::span(text)))) ::_exit(not_executed);
  if (passed.size() != keeper_protocol::passed_to_child) {
    report.error = EMFILE;
    ::_exit(not_executed);
  }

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
  limit.rlim_cur = inheritance.descriptor_limit;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  os::ignore_only(request.ignored_signals);

  char released = 0;
  if (TEMP_FAILURE_RETRY(::read(passed[keeper_protocol::gate].get(), &released, 1)) != 1)
    ::_exit(not_executed);
  // Only now, so that Ctrl-C cannot end it while it is being attached to.
  ::sigprocmask(SIG_SETMASK, &inheritance.signal_mask, nullptr);
  report.step = keeper_protocol::Step::enter_folder;
  if (*folder == '\0' || ::chdir(folder) == 0) {
    report = {os::now_ns(), keeper_protocol::Step::execute};
    ::execve(executable, &strings[2], &strings[3 + request.argument_count]);
  }
  report.error = errno;
  ::_exit(not_executed);
}

}  // namespace

SpareProcess::SpareProcess(const Inheritance& inheritance, StartReport& report) {
  auto [ours, theirs] = os::Pipe::two_way();
  if (!ours) {
    spawned_ = {-1, errno};
    return;
  }
  const pid_t pid = ::fork();
  if (pid == 0) {
    ours.close();
    await_order(theirs.get(), inheritance, report);
  }
  spawned_ = {pid, pid < 0 ? errno : 0};
  if (pid > 0) socket_ = std::move(ours);
}

SpareProcess::~SpareProcess() {
  if (!socket_) return;
  ::kill(spawned_.pid, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(spawned_.pid, nullptr, 0));
}

void SpareProcess::order(const keeper_protocol::Request& request, const std::string& text,
                         std::span<const os::Descriptor> passed) {
  std::array<int, keeper_protocol::passed_to_child> numbers{};
  for (std::size_t index = 0; index < numbers.size(); ++index) numbers[index] = passed[index].get();
  // These fail only if it is dead, which the keeper then learns as of any child.
  os::send_value(socket_.get(), request, numbers);
  os::send_bytes(socket_.get(), std::as_bytes(std::span(text)));
  socket_.close();
}

}  // namespace caseprof::process
