#include "os/socket.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>

namespace caseprof::os {
namespace {

constexpr std::size_t max_descriptors = 8;

struct alignas(cmsghdr) ControlBuffer {
  char bytes[CMSG_SPACE(max_descriptors * sizeof(int))];
};

}  // namespace

bool send_bytes(int socket, std::span<const std::byte> bytes, std::span<const int> descriptors) {
  while (!bytes.empty()) {
    iovec part{const_cast<std::byte*>(bytes.data()), bytes.size()};
    msghdr message{.msg_iov = &part, .msg_iovlen = 1};
    ControlBuffer control{};
    if (!descriptors.empty()) {
      if (descriptors.size() > max_descriptors) return false;
      message.msg_control = control.bytes;
      message.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
      cmsghdr* rights = CMSG_FIRSTHDR(&message);
      *rights = {CMSG_LEN(descriptors.size_bytes()), SOL_SOCKET, SCM_RIGHTS};
      std::memcpy(CMSG_DATA(rights), descriptors.data(), descriptors.size_bytes());
    }
    const ssize_t count = TEMP_FAILURE_RETRY(::sendmsg(socket, &message, MSG_NOSIGNAL));
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
    descriptors = {};
  }
  return true;
}

bool receive_bytes(int socket, std::span<std::byte> bytes, std::vector<Descriptor>* descriptors) {
  while (!bytes.empty()) {
    iovec part{bytes.data(), bytes.size()};
    ControlBuffer control{};
    msghdr message{
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = control.bytes, .msg_controllen = sizeof control};
    const ssize_t count = TEMP_FAILURE_RETRY(::recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
    const cmsghdr* rights = CMSG_FIRSTHDR(&message);
    if (rights == nullptr || rights->cmsg_type != SCM_RIGHTS) continue;
    for (std::size_t offset = 0; CMSG_LEN(offset) < rights->cmsg_len; offset += sizeof(int)) {
      int fd = -1;
      std::memcpy(&fd, CMSG_DATA(rights) + offset, sizeof fd);
      Descriptor received(fd);
      if (descriptors != nullptr) descriptors->push_back(std::move(received));
    }
  }
  return true;
}

}  // namespace caseprof::os
