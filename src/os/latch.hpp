#pragma once

#include <poll.h>
#include <sys/eventfd.h>

#include "os/descriptor.hpp"
#include "os/error.hpp"

namespace caseprof::os {

// A flag that `poll` can wait for. Safe from any thread and from signal handlers.
class Latch {
 public:
  Latch() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!event_) throw system_error("cannot create an event descriptor");
  }

  void set() const { ::eventfd_write(event_.get(), 1); }
  void reset() const {
    eventfd_t count = 0;
    ::eventfd_read(event_.get(), &count);
  }
  bool is_set() const {
    pollfd event{event_.get(), POLLIN, 0};
    return TEMP_FAILURE_RETRY(::poll(&event, 1, 0)) > 0;
  }
  int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
};

}  // namespace caseprof::os
