#include "capture/attach_targets.hpp"

#include <fmt/format.h>

#include <set>

#include "capture/program_of.hpp"
#include "os/proc.hpp"
#include "os/process_state.hpp"
#include "record/perf/event.hpp"
#include "text/safe_text.hpp"

namespace caseprof::capture {
namespace {

// Zero, or the errno. The main thread may have ended before the others.
int try_sampling(pid_t pid) {
  perf_event_attr attributes = record::perf::event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  attributes.disabled = 1;
  for (const pid_t tid : os::threads_of(pid)) {
    if (record::perf::open_event(attributes, tid, -1)) return 0;
    if (errno != ESRCH) return errno;
  }
  return ESRCH;
}

std::string attach_refusal(pid_t pid, int code) {
  const std::string name = text::printable(os::thread_name(pid, pid));
  const std::string subject = fmt::format("process {}{}", pid, name.empty() ? "" : " (" + name + ")");
  if (code == ESRCH) return subject + (name.empty() ? " does not exist." : " has already ended.");
  if (code == EACCES || code == EPERM) {
    return subject +
           " may not be profiled: permission denied. It is another user's, is setuid or has cleared "
           "PR_SET_DUMPABLE. Run caseprof as its user, or as root with CAP_SYS_PTRACE.";
  }
  return fmt::format("{} cannot be watched: {}.{}", subject, os::describe_errno(code),
                     code == ENOSYS ? " Attaching needs Linux 5.3 or later." : "");
}

}  // namespace

AttachTargets choose_attach_targets(const std::vector<pid_t>& pids, bool with_children) {
  AttachTargets targets;
  std::set<pid_t> named;
  for (const pid_t given : pids) {
    const pid_t pid = os::process_of_thread(given).value_or(given);
    if (!named.insert(pid).second) continue;
    if (pid == ::getpid()) {
      targets.refusals.push_back(fmt::format("process {} is caseprof itself.", pid));
      continue;
    }
    os::Descriptor ending = os::watch_process(pid);
    if (const int code = ending ? try_sampling(pid) : errno; code != 0) {
      targets.refusals.push_back(attach_refusal(pid, code));
      continue;
    }
    targets.processes.push_back({pid, os::thread_name(pid, pid), program_of(pid), std::move(ending)});
  }

  std::set<pid_t> descendants;
  for (const AttachTargets::Process& process : targets.processes) {
    if (!with_children || descendants.contains(process.pid)) continue;
    for (const pid_t pid : os::other_descendants_of(process.pid)) descendants.insert(pid);
  }
  for (const AttachTargets::Process& process : targets.processes) {
    if (!descendants.contains(process.pid))
      targets.roots.push_back({.pid = process.pid, .with_children = with_children});
  }
  for (const pid_t pid : descendants) {
    const int code = named.contains(pid) ? 0 : try_sampling(pid);
    if (code != 0 && code != ESRCH) targets.refusals.push_back("child " + attach_refusal(pid, code));
  }
  return targets;
}

}  // namespace caseprof::capture
