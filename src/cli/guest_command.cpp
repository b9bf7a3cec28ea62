#include "cli/guest_command.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <cstdio>

#include "cli/run_command.hpp"
#include "os/error.hpp"
#include "os/files.hpp"

namespace caseprof::cli {

int guest_command(const Settings& settings, const CommandLine& line) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    throw os::Error("this mode is for caseprof's pytest plugin. See `caseprof --help`.");
  if (peer.pid == ::getpid()) peer.pid = ::getppid();  // gVisor answers with the asker's own
  // The guest is to have no child that it did not ask for.
  if (const pid_t recorder = ::fork(); recorder != 0)
    return recorder > 0 ? all_passed : throw os::system_error("cannot start the recorder");

  // How its tests are chosen and run is the guest's own affair.
  Settings own = settings;
  for (const char* option :
       {"filter", "shard", "timeout", "min-time", "repeat", "wrap", "jobs", "list", "name", "suite", "suites",
        "verdict-file", "pid-file", "no-index", "separate-passes", "one-process"})
    own.erase(option);
  const os::Descriptor socket(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  const os::Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  ::dup2(nothing.get(), STDIN_FILENO);
  const auto invite = [&socket](const os::Command& command) {
    std::string words;
    for (const auto& [name, value] : command.environment)
      words += runner::session::word(name, value.value_or(""));
    os::write_all(socket, words + '\0');
  };
  int status = could_not_do;
  try {
    status = run_cases(own, line, runner::session::Guest{peer.pid, invite});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  os::write_all(socket, std::to_string(status));
  return status;
}

}  // namespace caseprof::cli
