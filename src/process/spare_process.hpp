#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <csignal>
#include <cstdint>
#include <span>
#include <string>

#include "os/descriptor.hpp"
#include "process/keeper_protocol.hpp"

namespace caseprof::process {

// Written by the child before it executes its program, in memory that it shares with the keeper.
struct StartReport {
  std::int64_t time_ns = 0;
  keeper_protocol::Step step = keeper_protocol::Step::execute;
  int error = 0;
};

// What the program must find as caseprof found it.
struct Inheritance {
  rlim_t descriptor_limit = 0;
  sigset_t signal_mask{};
};

// A keeper's next child, forked while caseprof is still busy with the last one's verdict. Only for a process
// with one thread, whose fork may do as it likes.
class SpareProcess {
 public:
  SpareProcess(const Inheritance& inheritance, StartReport& report);
  SpareProcess(const SpareProcess&) = delete;
  SpareProcess& operator=(const SpareProcess&) = delete;
  // Ends and collects it, unless it got an order.
  ~SpareProcess();

  // The process, or why there is none.
  keeper_protocol::Spawned spawned() const { return spawned_; }
  // It executes the program once the gate among `passed` opens.
  void order(const keeper_protocol::Request& request, const std::string& text,
             std::span<const os::Descriptor> passed);

 private:
  keeper_protocol::Spawned spawned_;
  os::Descriptor socket_;
};

}  // namespace caseprof::process
