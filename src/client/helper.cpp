// Starts the caseprof executable as this program's recorder, in such a way that the program cannot tell: it
// gets no SIGCHLD, `wait` does not see the helper, no fork handler runs, and its memory is not copied.

#include "client/helper.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "probe/link.hpp"
#include "probe/local_socket.hpp"
#include "probe/system_call.hpp"

// glibc's other name for clone, which ThreadSanitizer does not take for a fork.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace caseprof::client {
namespace {

using probe::system_call;

constexpr std::size_t stack_size = 32 << 10;
constexpr std::size_t most_variables = 4096;

struct Launch {
  alignas(16) char launcher_stack[stack_size];
  alignas(16) char helper_stack[stack_size];
  char executable[PATH_MAX + sizeof CASEPROF_EXECUTABLE_FROM_LIB];
  const char* environment[most_variables + 1];
  int socket;
  bool launcher_stays;
  long error;  // negative
};

// Written once, by the thread that links.
char start_problem[PATH_MAX + 256];
std::atomic<bool> start_failed;

int note_start_problem(const char* which, long error) {
  const bool is_about_file = error == -ENOENT || error == -EACCES || error == -ENOEXEC;
  std::snprintf(start_problem, sizeof start_problem, "cannot start the recorder %s: %s. %s", which,
                std::strerror(static_cast<int>(-error)),
                is_about_file ? "The library needs the caseprof executable that it was installed with."
                              : "Try the program under `caseprof run`.");
  start_failed.store(true);
  return -1;
}

// The two functions below share the memory, and even the thread variables, of the suspended caller.
int become_helper(void* argument) {
  Launch& launch = *static_cast<Launch*>(argument);
  system_call(SYS_dup3, launch.socket, wire::helper_socket, 0);
  system_call(SYS_fcntl, wire::helper_socket, F_SETFD, 0);
  const char* arguments[] = {"caseprof", wire::helper_argument, nullptr};
  launch.error = system_call(SYS_execve, &launch.executable[0], &arguments[0], &launch.environment[0]);
  return 127;
}

int launch_helper(void* argument) {
  Launch& launch = *static_cast<Launch*>(argument);
  system_call(SYS_setsid);
  if (__clone(become_helper, launch.helper_stack + stack_size, CLONE_VM | CLONE_VFORK | SIGCHLD, argument) <
      0) {
    launch.error = -errno;
  }
  if (!launch.launcher_stays) return 0;
  if (system_call(__NR_close_range, 0, UINT_MAX, 0) != 0) {
    rlimit limit{};
    system_call(SYS_getrlimit, RLIMIT_NOFILE, &limit);
    for (rlim_t descriptor = 0; descriptor < limit.rlim_cur; ++descriptor) system_call(SYS_close, descriptor);
  }
  system_call(SYS_wait4, -1, nullptr, 0, nullptr);
  return 0;
}

bool adopts_orphans() {
  int is_subreaper = 0;
  system_call(SYS_prctl, PR_GET_CHILD_SUBREAPER, &is_subreaper);
  return is_subreaper != 0 || system_call(SYS_getpid) == 1;
}

// The first child after unshare(CLONE_NEWPID) becomes that namespace's init, which must not be our launcher.
bool children_go_to_other_namespace() {
  constexpr const char* for_children = "/proc/thread-self/ns/pid_for_children";
  struct stat own {};
  struct stat other {};
  if (system_call(SYS_newfstatat, AT_FDCWD, for_children, &other, AT_SYMLINK_NOFOLLOW) != 0) return false;
  return system_call(SYS_newfstatat, AT_FDCWD, for_children, &other, 0) != 0 ||
         system_call(SYS_newfstatat, AT_FDCWD, &"/proc/thread-self/ns/pid"[0], &own, 0) != 0 ||
         own.st_ino != other.st_ino;
}

void describe_launch(Launch& launch) {
  Dl_info library;
  void* handle = nullptr;
  if (::dladdr1(reinterpret_cast<void*>(&launch_helper), &library, &handle, RTLD_DL_LINKMAP) != 0) {
    ::dlinfo(handle, RTLD_DI_ORIGIN, launch.executable);
  }
  std::memcpy(launch.executable + std::strlen(launch.executable), "/" CASEPROF_EXECUTABLE_FROM_LIB,
              sizeof CASEPROF_EXECUTABLE_FROM_LIB + 1);
  std::size_t kept = 0;
  for (char** entry = environ; entry != nullptr && *entry != nullptr && kept < most_variables; ++entry) {
    if (std::strncmp(*entry, "LD_PRELOAD=", 11) != 0 && std::strncmp(*entry, "LD_AUDIT=", 9) != 0)
      launch.environment[kept++] = *entry;
  }
  // Executing gives a process an exit signal, so the helper must be a grandchild. Orphaned, it would come
  // back to a program that adopts orphans; its launcher then stays, in a copy of the program's memory.
  launch.launcher_stays = adopts_orphans();
}

void run_launcher(Launch& launch) {
  const std::uint64_t every_signal = ~std::uint64_t{0};
  std::uint64_t mask = 0;
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &every_signal, &mask, sizeof mask);
  // A child without an exit signal is hidden from wait and waitpid.
  const int launcher = __clone(launch_helper, launch.launcher_stack + stack_size,
                               launch.launcher_stays ? 0 : CLONE_VM | CLONE_VFORK, &launch);
  if (launcher < 0) launch.error = -errno;
  if (launcher > 0 && !launch.launcher_stays) system_call(SYS_wait4, launcher, nullptr, __WCLONE, nullptr);
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
}

int start_helper() {
  // Its user must not choose, by a variable, where a set-user-ID program writes files.
  if (::getauxval(AT_SECURE) != 0) return note_start_problem("for a set-user-ID program", -EPERM);
  if (children_go_to_other_namespace()) return note_start_problem("after unshare(CLONE_NEWPID)", -ENOTSUP);
  const long memory = system_call(SYS_mmap, nullptr, sizeof(Launch), PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory < 0) return note_start_problem("process", memory);
  Launch& launch = *reinterpret_cast<Launch*>(memory);
  describe_launch(launch);

  int ends[2] = {-1, -1};
  launch.error = system_call(SYS_faccessat, AT_FDCWD, &launch.executable[0], X_OK);
  if (launch.error == 0)
    launch.error = system_call(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, &ends[0]);
  launch.socket = ends[1];
  if (launch.error == 0 && probe::is_wiped_by_handler.load())  // so perhaps under gVisor
    probe::send_credentials(ends[0], {::getpid(), ::geteuid(), ::getegid()});
  if (launch.error == 0) run_launcher(launch);
  system_call(SYS_close, ends[1]);
  if (launch.error != 0) {
    system_call(SYS_close, ends[0]);
    ends[0] = note_start_problem(launch.executable, launch.error);
  }
  system_call(SYS_munmap, memory, sizeof(Launch));
  return ends[0];
}

}  // namespace

wire::Channel* find_or_start_recorder() {
  static std::atomic<long> pid_that_gave_up;
  if (wire::Channel* linked = probe::channel()) return linked;
  const long pid = system_call(SYS_getpid);
  if (pid_that_gave_up.load() == pid) return nullptr;
  const int saved_errno = errno;
  wire::Channel* linked = probe::link_through(start_helper);
  errno = saved_errno;
  if (linked == nullptr) pid_that_gave_up.store(pid);
  return linked;
}

std::string_view recorder_problem() {
  if (probe::has_stood_down.load()) {
    return "sections are no longer profiled in this process, which is traced or has restricted itself. "
           "Profile "
           "the whole case with `caseprof run`.";
  }
  if (probe::link_state.phase.load() == probe::LinkPhase::lost) {
    return "the recorder has gone, so sections are no longer profiled. It was killed, its case has ended, or "
           "the program wrote over the memory that they share.";
  }
  if (start_failed.load()) return start_problem;
  return "the recorder did not answer. Check that the caseprof executable beside the library runs and is of "
         "the same version, and that `ulimit -f` allows 16 MiB of shared memory.";
}

}  // namespace caseprof::client
