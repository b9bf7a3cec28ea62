#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <cstddef>

#include "probe/system_call.hpp"

namespace caseprof::probe {

inline void send_credentials(int socket, const ucred& own) {
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof own)] = {};
  auto* const header = reinterpret_cast<cmsghdr*>(control);
  *header = {CMSG_LEN(sizeof own), SOL_SOCKET, SCM_CREDENTIALS};
  *reinterpret_cast<ucred*>(CMSG_DATA(header)) = own;
  char nothing = 0;
  iovec part{&nothing, 1};
  const msghdr message{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  system_call(SYS_sendmsg, socket, &message, MSG_NOSIGNAL);
}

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
    // gVisor answers with the asker's own credentials, so the recorder cannot tell who called.
    if (peer.pid == system_call(SYS_getpid)) send_credentials(socket, peer);
    return socket;
  }
  system_call(SYS_close, socket);
  return -1;
}

}  // namespace caseprof::probe
