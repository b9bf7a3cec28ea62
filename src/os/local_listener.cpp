#include "os/local_listener.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "os/error.hpp"
#include "os/proc.hpp"

namespace caseprof::os {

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
    ucred peer{};
    socklen_t size = sizeof peer;
    if (::getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
        (descends_from(peer.pid, ::getpid()) ||
         (guest != 0 && (peer.pid == guest || descends_from(peer.pid, guest))))) {
      return Caller{std::move(connection), peer.pid};
    }
  }
}

}  // namespace caseprof::os
