#pragma once

#include <cstdint>

#include "record/address_space.hpp"
#include "record/probe/probed_process.hpp"

namespace caseprof::record {

// The code that a probed process has mapped, as /proc shows it, and the unwinding of its stack copies.
class ProcessCode {
 public:
  ProcessCode(Recording& recording, ProbedProcess& process) : recording_(recording), process_(process) {}

  const AddressSpace& space() const { return space_; }
  // Reads the mappings anew. Changes nothing once the program has ended or executed another.
  void refresh();
  // Grows with each refresh that took effect.
  std::uint64_t version() const { return version_; }

  // Takes a wire::StackCopy and its bytes. Null if they are malformed; else valid until the next call.
  // A walk that ends in unknown code may refresh the mappings.
  const unwind::Walk* unwind(Payload copy);

 private:
  Recording& recording_;
  ProbedProcess& process_;
  AddressSpace space_;
  unwind::Walk walk_;
  std::uint64_t version_ = 0;
  std::int64_t next_retry_ns_ = 0;
};

}  // namespace caseprof::record
