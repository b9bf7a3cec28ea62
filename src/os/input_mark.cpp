#include "os/input_mark.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>

#include <string>

#include "os/pipe.hpp"

namespace caseprof::os {
namespace {

int bytes_waiting_in(int descriptor) {
  int count = 0;
  return ::ioctl(descriptor, FIONREAD, &count) == 0 ? count : -1;
}

Descriptor watch_reads_of(int descriptor) {
  Descriptor watch(::inotify_init1(IN_CLOEXEC));
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  if (watch && ::inotify_add_watch(watch.get(), path.c_str(), IN_ACCESS) < 0) watch.close();
  return watch;
}

// The kernel does not promise events for files that have no name.
bool reads_of_pipes_are_reported() {
  const auto [reader, writer] = Pipe::one_way();
  if (!reader) return false;
  const Descriptor watch = watch_reads_of(reader.get());
  char byte = 0;
  return ::write(writer.get(), &byte, 1) == 1 && ::read(reader.get(), &byte, 1) == 1 &&
         bytes_waiting_in(watch.get()) > 0;
}

}  // namespace

InputMark::InputMark() : offset_(::lseek(STDIN_FILENO, 0, SEEK_CUR)) {
  if (offset_ >= 0) return;
  pollfd state{STDIN_FILENO, POLLRDHUP, 0};
  is_complete_ = ::poll(&state, 1, 0) > 0;
  waiting_bytes_ = bytes_waiting_in(STDIN_FILENO);
  if (!is_complete_ && reads_of_pipes_are_reported()) reads_ = watch_reads_of(STDIN_FILENO);
}

bool InputMark::restore() const {
  if (offset_ >= 0) return ::lseek(STDIN_FILENO, offset_, SEEK_SET) >= 0;
  if (bytes_waiting_in(STDIN_FILENO) < waiting_bytes_) return false;
  return is_complete_ || bytes_waiting_in(reads_.get()) == 0;
}

}  // namespace caseprof::os
