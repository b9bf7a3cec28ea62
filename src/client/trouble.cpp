#include "client/trouble.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "client/name_set.hpp"
#include "probe/system_call.hpp"

namespace caseprof::client {
namespace {

thread_local char last_error[512];
NameSet problems_printed;

iovec part_of(std::string_view text) { return {const_cast<char*>(text.data()), text.size()}; }

struct stat first_error_stream;

[[gnu::constructor]] void note_error_stream() {
  probe::system_call(SYS_fstat, STDERR_FILENO, &first_error_stream);
}

// A program may close its standard error and get the same number for a data file. A log is opened for
// appending.
bool is_error_stream_for_messages() {
  struct stat stream {};
  if (probe::system_call(SYS_fstat, STDERR_FILENO, &stream) != 0) return false;
  return (stream.st_dev == first_error_stream.st_dev && stream.st_ino == first_error_stream.st_ino) ||
         (probe::system_call(SYS_fcntl, STDERR_FILENO, F_GETFL) & O_APPEND) != 0;
}

// Without the SIGPIPE that would end the program if nobody reads.
void print_warning(std::string_view problem) {
  const std::uint64_t broken_pipe = std::uint64_t{1} << (SIGPIPE - 1);
  std::uint64_t mask = 0;
  probe::system_call(SYS_rt_sigprocmask, SIG_BLOCK, &broken_pipe, &mask, sizeof mask);
  const iovec parts[] = {part_of("caseprof: warning: "), part_of(problem),
                         part_of(" The program goes on.\n")};
  if (probe::system_call(SYS_writev, STDERR_FILENO, &parts[0], std::size(parts)) == -EPIPE) {
    const timespec at_once{};
    probe::system_call(SYS_rt_sigtimedwait, &broken_pipe, nullptr, &at_once, sizeof broken_pipe);
  }
  probe::system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
}

}  // namespace

caseprof_status fail(caseprof_status status, std::string_view problem, std::string_view context) {
  std::size_t size = 0;
  for (const std::string_view part : {std::string_view("caseprof: "), context, problem}) {
    const std::size_t count = std::min(part.size(), sizeof last_error - 1 - size);
    std::memcpy(last_error + size, part.data(), count);
    size += count;
  }
  last_error[size] = '\0';
  return status;
}

caseprof_status trouble(bool strict, std::string_view problem) {
  if (strict) return fail(CASEPROF_FAILED, problem);
  if (is_error_stream_for_messages() && problems_printed.insert(hash_of(problem))) print_warning(problem);
  return CASEPROF_INACTIVE;
}

}  // namespace caseprof::client

const char* caseprof_last_error() { return caseprof::client::last_error; }
