#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <cstddef>

#include "probe/system_call.hpp"

namespace caseprof::probe {

// Connects to "UID:NAME", an abstract socket and the user who must be listening on it. Negative on failure.
inline int connect_to(const char* text) {
  uid_t owner = 0;
  for (; *text >= '0' && *text <= '9'; ++text) owner = owner * 10 + (*text - '0');
  if (*text != ':') return -1;
  sockaddr_un address{.sun_family = AF_UNIX};
  std::size_t length = 1;  // the leading zero makes it abstract
  while (*++text != '\0' && length < sizeof address.sun_path) address.sun_path[length++] = *text;

  const int socket = static_cast<int>(system_call(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (socket < 0) return -1;
  long result = 0;
  do {
    result = system_call(SYS_connect, socket, &address, offsetof(sockaddr_un, sun_path) + length);
  } while (result == -EINTR);
  // Once the recorder has gone, anybody may take its name.
  ucred peer{};
  socklen_t size = sizeof peer;
  if (result == 0 && system_call(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
      peer.uid == owner) {
    return socket;
  }
  system_call(SYS_close, socket);
  return -1;
}

}  // namespace caseprof::probe
