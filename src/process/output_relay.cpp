#include "process/output_relay.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "os/files.hpp"
#include "os/proc.hpp"

namespace caseprof::process {

void OutputRelay::copy_available() {
  int left = 0;
  if (!pipe_ || ::ioctl(pipe_.get(), FIONREAD, &left) != 0) return;
  std::array<char, 32768> chunk;
  while (left > 0) {
    // In one step, so that a cut can tell how much has been printed. A log that others append to refuses
    // that.
    const ssize_t moved = error_ == 0 ? ::splice(pipe_.get(), nullptr, log_.get(), nullptr, left, 0) : -1;
    if (moved > 0) {
      left -= static_cast<int>(moved);
      continue;
    }
    const ssize_t count = ::read(pipe_.get(), chunk.data(), std::min<std::size_t>(left, chunk.size()));
    if (count <= 0) break;
    left -= static_cast<int>(count);
    if (error_ == 0) error_ = os::write_all(log_, {chunk.data(), static_cast<std::size_t>(count)});
  }
  pollfd state{pipe_.get(), POLLIN, 0};
  if (::poll(&state, 1, 0) > 0 && state.revents == POLLHUP) pipe_.close();
}

void OutputRelay::continue_in_background() {
  copy_available();
  if (!pipe_ || ::fork() != 0) return;
  ::setsid();
  for (const int descriptor : os::descriptors_of(::getpid())) {
    if (descriptor != pipe_.get() && descriptor != log_.get()) ::close(descriptor);
  }
  std::error_code ignored;
  std::filesystem::current_path("/", ignored);
  sigset_t blocked;
  ::sigemptyset(&blocked);
  ::sigaddset(&blocked, SIGXFSZ);
  ::sigprocmask(SIG_SETMASK, &blocked, nullptr);
  while (pipe_) {
    pollfd readable{pipe_.get(), POLLIN, 0};
    ::poll(&readable, 1, -1);
    copy_available();
  }
  ::_exit(0);
}

}  // namespace caseprof::process
