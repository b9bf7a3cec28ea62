#pragma once

#include <thread>

#include "os/latch.hpp"
#include "record/probe/shared_memory.hpp"
#include "wire/channel.hpp"

namespace caseprof::record {

void wake_all(std::atomic<std::uint32_t>& futex);

// Owns the wire::Hub: shows the probes that the recorder lives, and makes their futex something to poll.
class Doorbell {
 public:
  Doorbell();
  ~Doorbell();

  wire::Hub& hub() const { return memory_.mapping.as<wire::Hub>(); }
  int hub_descriptor() const { return memory_.descriptor.get(); }
  // Set by each ring.
  const os::Latch& rung() const { return rung_; }

 private:
  void forward_rings(const std::stop_token& stop);

  SharedMemory memory_{sizeof(wire::Hub)};
  os::Latch rung_;
  std::jthread forwarder_;
};

}  // namespace caseprof::record
