#include "doctor/trials.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <csignal>
#include <functional>

#include "os/files.hpp"
#include "os/proc.hpp"
#include "record/perf/event.hpp"
#include "record/timed/loop_marks.hpp"

namespace caseprof::doctor {
namespace {

// A copy of this process that exits with what `body` returns, and does not outlive its owner.
class Fork {
 public:
  explicit Fork(const std::function<int()>& body) : pid_(::fork()) {
    if (pid_ < 0) throw os::system_error("cannot start a process");
    if (pid_ != 0) return;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core{};
    ::setrlimit(RLIMIT_CORE, &no_core);
    try {
      ::_exit(body());
    } catch (const os::Error&) {
      ::_exit(EAGAIN);
    }
  }
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;
  ~Fork() {
    if (pid_ != 0 && ::kill(pid_, SIGKILL) == 0) wait();
  }

  pid_t pid() const { return pid_; }
  int wait() {
    int status = 0;
    const pid_t pid = std::exchange(pid_, 0);
    if (TEMP_FAILURE_RETRY(::waitpid(pid, &status, 0)) != pid) return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : killed;
  }

 private:
  pid_t pid_;
};

void counted_function() { asm volatile(""); }

int wait_for_ever() { return ::pause(); }

int read_process(pid_t pid) {
  if (!os::try_read_file(os::proc_path(pid, "syscall"))) return errno;
  static char byte = 0;  // at the same address in a fork
  const iovec place{&byte, 1};
  return ::process_vm_readv(pid, &place, 1, &place, 1, 0) == 1 ? 0 : errno;
}

}  // namespace

int try_event(perf_event_attr attributes) {
  const auto count_own_work = [&attributes] {
    const os::Descriptor event = record::perf::open_event(attributes, 0, -1);
    if (!event) return errno;
    void (*volatile const call)() = counted_function;
    call();
    std::uint64_t count = 0;
    return ::read(event.get(), &count, sizeof count) > 0 && count > 0 ? 0 : ENODATA;
  };
  return Fork(count_own_work).wait();
}

int try_breakpoint() {
  return try_event(record::breakpoint_at(reinterpret_cast<std::uintptr_t>(counted_function)));
}

int try_reading(Reader reader) {
  if (reader == Reader::parent) return Fork([] { return read_process(Fork(wait_for_ever).pid()); }).wait();
  const Fork waiting(wait_for_ever);
  return Fork([&waiting] { return read_process(waiting.pid()); }).wait();
}

}  // namespace caseprof::doctor
