#pragma once

#include <fcntl.h>
#include <sys/socket.h>

#include <array>

#include "os/descriptor.hpp"

namespace caseprof::os {

// Both ends are closed on exec. On failure they are empty, and errno is set.
struct Pipe {
  static Pipe one_way() {
    std::array ends{-1, -1};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return {};
    return {Descriptor(ends[0]), Descriptor(ends[1])};
  }
  // A socket pair, which also carries descriptors.
  static Pipe two_way() {
    std::array ends{-1, -1};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return {};
    return {Descriptor(ends[0]), Descriptor(ends[1])};
  }

  Descriptor exit;
  Descriptor entry;
};

}  // namespace caseprof::os
