#include "os/local_listener.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>

#include "os/error.hpp"
#include "os/proc.hpp"

namespace caseprof::os {

pid_t caller_of(const Descriptor& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  ::getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  if (peer.pid != ::getpid()) return peer.pid;

  // gVisor answers with the asker's own credentials. The caller sees that too, and sends its own.
  constexpr int on = 1;
  constexpr timeval patience{5, 0};
  ::setsockopt(connection.get(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on);
  ::setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  char nothing = 0;
  iovec part{&nothing, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof peer)] = {};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  const bool is_sent = TEMP_FAILURE_RETRY(::recvmsg(connection.get(), &message, 0)) == 1;
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (!is_sent || header == nullptr || header->cmsg_type != SCM_CREDENTIALS) return 0;
  std::memcpy(&peer, CMSG_DATA(header), sizeof peer);
  return peer.pid;
}

LocalListener::LocalListener() : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  std::uint64_t random = 0;
  const bool has_name = ::getrandom(&random, sizeof random, 0) == sizeof random;
  const std::string name = fmt::format("caseprof-{:016x}", random);
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + name.size());
  if (!has_name || !socket_ ||
      ::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), size) != 0 ||
      ::listen(socket_.get(), SOMAXCONN) != 0) {
    throw system_error("cannot open a local socket for the tested program");
  }
  address_ = fmt::format("{}:{}", ::geteuid(), name);
}

std::optional<LocalListener::Caller> LocalListener::accept(pid_t guest) const {
  // Asked often, and a failing accept makes and destroys a socket.
  if (pollfd waiting{socket_.get(), POLLIN}; ::poll(&waiting, 1, 0) == 0) return std::nullopt;
  for (;;) {
    Descriptor connection(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!connection && (errno == EMFILE || errno == ENFILE))
      throw system_error("Some processes could not be observed");
    if (!connection) return std::nullopt;
    // Any process on the machine can reach an abstract socket.
    const pid_t pid = caller_of(connection);
    if (descends_from(pid, ::getpid()) || (guest != 0 && descends_from(pid, guest)))
      return Caller{std::move(connection), pid};
  }
}

}  // namespace caseprof::os
