#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

// System calls for which glibc 2.28, the oldest that the portable package serves, has no function.
namespace caseprof::os {

inline pid_t own_thread_id() { return static_cast<pid_t>(::syscall(SYS_gettid)); }

inline void signal_thread(pid_t pid, pid_t tid, int signal) { ::syscall(SYS_tgkill, pid, tid, signal); }

inline void close_from(int first) {
  if (::syscall(__NR_close_range, first, UINT_MAX, 0) == 0) return;
  for (long descriptor = ::sysconf(_SC_OPEN_MAX); descriptor-- > first;)
    ::close(static_cast<int>(descriptor));
}

}  // namespace caseprof::os
