#include "doctor/obstacles.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>

#include <algorithm>

#include "os/error.hpp"
#include "os/machine.hpp"

namespace caseprof::doctor {
namespace {

// A filter answers with EPERM or ENOSYS, where perf_event_paranoid and security modules give EACCES.
bool may_be_filtered(int failure) {
  return failure == killed || (::prctl(PR_GET_SECCOMP) > 0 && (failure == EPERM || failure == ENOSYS));
}

Finding other_obstacle(std::string_view action, int failure) {
  return {Works::no, fmt::format("{} fails: {}", action, os::describe_errno(failure)),
          "look for a denial by SELinux, AppArmor or a sandbox in the system's log"};
}

}  // namespace

std::string sysctl_text(std::string_view name) {
  std::string dotted(name);
  std::ranges::replace(dotted, '/', '.');
  const auto value = os::read_sysctl(name);
  return fmt::format("{} is {}", dotted, value ? std::to_string(*value) : "absent");
}

Finding perf_obstacle(int failure, int highest_level) {
  constexpr std::string_view paranoid = "kernel/perf_event_paranoid";
  const auto level = os::read_sysctl(paranoid);
  if (may_be_filtered(failure)) {
    return {Works::no,
            fmt::format("a seccomp filter {} perf_event_open; {}",
                        failure == killed ? "kills callers of" : "refuses", sysctl_text(paranoid)),
            fmt::format(
                "`docker run --cap-add PERFMON`, or `SystemCallFilter=perf_event_open` in a systemd unit{}",
                level > 2 ? "; and on the host `sudo sysctl kernel.perf_event_paranoid=2`" : "")};
  }
  if (!level || failure == ENODEV) {
    return {Works::no, "this kernel, or a sandbox such as gVisor, has no perf events",
            "run on a kernel built with CONFIG_PERF_EVENTS"};
  }
  if (*level > highest_level && (failure == EACCES || failure == EPERM)) {
    // The levels above 2 come from a patch of Debian's and Ubuntu's, which CAP_PERFMON does not satisfy.
    return {Works::no, sysctl_text(paranoid),
            fmt::format("`sudo sysctl kernel.perf_event_paranoid={0}`, or run as root with CAP_{1} "
                        "(`docker run --cap-add {1}`)",
                        highest_level, *level > 2 ? "SYS_ADMIN" : "PERFMON")};
  }
  return other_obstacle("perf_event_open", failure);
}

Finding reading_obstacle(int failure, Reader reader) {
  constexpr std::string_view yama = "kernel/yama/ptrace_scope";
  constexpr int scope_until_reboot = 3;
  const int highest_scope = reader == Reader::parent ? 1 : 0;
  const std::int64_t scope = os::read_sysctl(yama).value_or(0);
  if (scope > highest_scope && (failure == EPERM || failure == EACCES)) {
    return {Works::no, "Yama forbids it: " + sysctl_text(yama),
            scope == scope_until_reboot
                ? fmt::format("set it to {} in /etc/sysctl.d, and reboot", highest_scope)
                : fmt::format("`sudo sysctl kernel.yama.ptrace_scope={}`, or run as root with CAP_SYS_PTRACE "
                              "(`docker run --cap-add SYS_PTRACE`)",
                              highest_scope)};
  }
  if (may_be_filtered(failure)) {
    return {Works::no, "a seccomp filter forbids process_vm_readv",
            "`docker run --cap-add SYS_PTRACE`, or `SystemCallFilter=process_vm_readv` in a systemd unit"};
  }
  return other_obstacle("reading a process", failure);
}

}  // namespace caseprof::doctor
