#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "os/descriptor.hpp"

namespace caseprof::os {

// The process of ours at the other end. Zero if unknown.
pid_t caller_of(const Descriptor& connection);

// An abstract socket under a random name, for this process's descendants alone.
class LocalListener {
 public:
  struct Caller {
    Descriptor socket;
    pid_t pid = 0;
  };

  LocalListener();

  // "UID:NAME".
  const std::string& address() const { return address_; }
  int descriptor() const { return socket_.get(); }
  // Nothing if nobody waits. Throws if somebody does and cannot be accepted. `guest` and its descendants
  // count as this process's.
  std::optional<Caller> accept(pid_t guest = 0) const;

 private:
  std::string address_;
  Descriptor socket_;
};

}  // namespace caseprof::os
