#include "record/perf/event.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <ctime>

#include "os/machine.hpp"

namespace caseprof::record::perf {

perf_event_attr event_attributes(perf_type_id type, std::uint64_t config) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = type;
  attributes.config = config;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  attributes.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  attributes.sample_id_all = 1;
  return attributes;
}

os::Descriptor open_event(const perf_event_attr& attributes, pid_t tid, int cpu) {
  perf_event_attr writable = attributes;  // the kernel may correct `size`
  return os::Descriptor(
      static_cast<int>(::syscall(SYS_perf_event_open, &writable, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

Abilities probe_abilities() {
  const auto works = [](void (*change)(perf_event_attr&)) {
    perf_event_attr attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    attributes.disabled = 1;
    attributes.inherit = 1;
    change(attributes);
    return static_cast<bool>(open_event(attributes, 0, -1));
  };
  return {
      .kernel_samples = works([](perf_event_attr& attributes) { attributes.exclude_kernel = 0; }),
      .build_ids = works([](perf_event_attr& attributes) { attributes.build_id = 1; }),
      .inherit_thread = works([](perf_event_attr& attributes) { attributes.inherit_thread = 1; }),
      .lost_count = works([](perf_event_attr& attributes) { attributes.read_format = PERF_FORMAT_LOST; }),
  };
}

bool is_opening_fatal() {
  if (::prctl(PR_GET_SECCOMP) <= 0) return false;
  // Without an exit signal, so that it can be waited for even if SIGCHLD is ignored.
  const auto child = static_cast<pid_t>(::syscall(SYS_clone, 0, nullptr, nullptr, nullptr, nullptr));
  if (child == 0) {
    ::prctl(PR_SET_DUMPABLE, 0);
    ::syscall(SYS_perf_event_open, nullptr, 0, -1, -1, 0);
    ::_exit(0);
  }
  int status = 0;
  return child > 0 && TEMP_FAILURE_RETRY(::waitpid(child, &status, __WALL)) == child && WIFSIGNALED(status);
}

os::Error open_error(int code) {
  const std::string failure = "cannot use perf events: " + os::describe_errno(code) + ". ";
  const auto paranoid = os::read_sysctl("kernel/perf_event_paranoid");
  if (!paranoid) return os::Error(failure + "This kernel or sandbox has none (CONFIG_PERF_EVENTS).");
  if (code == ENODEV) return os::Error(failure + "A sandbox such as gVisor has none.");
  if (code != EACCES && code != EPERM && code != ENOSYS)
    return os::system_error("cannot open a perf event", code);
  if (*paranoid > 2 && code == EACCES) {
    return os::Error(failure + fmt::format("kernel.perf_event_paranoid is {}; allow them with `sudo sysctl "
                                           "kernel.perf_event_paranoid=2`.",
                                           *paranoid));
  }
  return os::Error(failure +
                   "A seccomp filter or security module forbids perf_event_open; for a container, add "
                   "`--cap-add PERFMON`" +
                   (*paranoid > 2 ? ", and set the host's kernel.perf_event_paranoid to 2." : "."));
}

}  // namespace caseprof::record::perf
