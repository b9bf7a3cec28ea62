#include "cli/helper_command.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <array>
#include <csignal>

#include "cli/command_line.hpp"
#include "cli/section_host.hpp"
#include "os/clock.hpp"
#include "os/descriptor_limit.hpp"
#include "os/interrupt.hpp"
#include "os/local_listener.hpp"
#include "os/machine.hpp"
#include "os/newer_calls.hpp"
#include "sections/sections.hpp"

namespace caseprof::cli {
namespace {

// Holding the program's pipes open would keep its readers waiting, and its CPU would slow a pinned benchmark.
void part_from_program() {
  const os::Descriptor nowhere(::fcntl(::open("/dev/null", O_RDWR), F_DUPFD, wire::helper_socket + 1));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere.get(), stream);
  os::allow_every_cpu();
  sigset_t no_signals;
  ::sigemptyset(&no_signals);
  ::sigprocmask(SIG_SETMASK, &no_signals, nullptr);
  ::prctl(PR_SET_NAME, "caseprof-helper");
}

}  // namespace

int helper_main() {
  os::Descriptor socket(wire::helper_socket);
  const pid_t program = os::caller_of(socket);
  if (program == 0) {
    throw os::Error("this mode is for the caseprof library. See `caseprof --help`.");
  }
  part_from_program();
  os::close_from(wire::helper_socket + 1);
  os::survive_failed_writes();
  os::raise_descriptor_limit();
  const os::Latch& interrupt = os::interrupt_latch();

  record::Workspace workspace;
  unwind::RuleCache rules;
  record::Recording recording(workspace, rules);
  const sections::Sections sections(recording, section_host([] { return gather_settings({}); }));
  recording.follow({.pid = program, .with_children = false});
  record::Probes& probes = recording.source<record::Probes>();
  probes.join(socket, program);
  socket.close();
  recording.pump_while([&] { return !probes.processes().empty(); }, std::array{interrupt.descriptor()});
  recording.release();
  return all_passed;
}

}  // namespace caseprof::cli
