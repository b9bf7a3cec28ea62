#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "os/command.hpp"
#include "os/descriptor.hpp"
#include "os/latch.hpp"
#include "process/output_relay.hpp"

namespace caseprof::process {

class Keeper;

enum class EndedBy : std::uint8_t { itself, order, interrupt, loss_of_keeper };

struct Ending {
  os::Exit exit;
  os::Usage usage;
  std::uint32_t survivors = 0;  // descendants still running
  EndedBy cause = EndedBy::itself;
  int log_error = 0;  // the errno that cut the log short
};

// Its destructor ends the whole tree unless `wait` was called.
class RunningChild {
 public:
  RunningChild(RunningChild&& other) noexcept;
  ~RunningChild();

  pid_t pid() const { return pid_; }
  // Readable once `wait` would not block.
  int descriptor() const;
  // SIGTERM, then SIGKILL, for the child and every descendant, wherever it has moved.
  void end_tree() const;
  // Throws if the program could not be started. Once `interrupt` is set, no descendant is left running, and
  // a failure is put down to it: Ctrl-C reaches the child too.
  Ending wait(const os::Latch* interrupt = nullptr);

 private:
  friend class Keeper;
  RunningChild(Keeper& keeper, pid_t pid, os::Command command, OutputRelay output);
  Ending end_without_keeper();

  Keeper* keeper_;
  pid_t pid_;
  os::Command command_;
  OutputRelay output_;  // idle while the keeper lives
  std::int64_t start_ns_;
};

// A process that exists but has not yet executed its program, so that it can be watched from the start.
class HeldChild {
 public:
  pid_t pid() const { return child_.pid(); }
  RunningChild release() &&;

 private:
  friend class Keeper;
  HeldChild(RunningChild child, os::Descriptor gate) : child_(std::move(child)), gate_(std::move(gate)) {}

  RunningChild child_;
  os::Descriptor gate_;
};

enum class Input : std::uint8_t { empty, inherited };

// Starts one child at a time through a small process of its own, which
//  - adopts orphans, so the whole tree can be found, ended and charged;
//  - copies the output into a log;
//  - ends the tree if caseprof dies;
//  - has little memory, where a fork of caseprof would count caseprof's own into the child's peak.
class Keeper {
 public:
  Keeper() = default;
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper();

  // Starts the keeper's process, if there is none, without waiting for it to be ready.
  void start();
  // The child's standard output and error are one pipe, which is copied into `log`.
  HeldChild spawn_held(const os::Command& command, Input input, os::Descriptor log);

 private:
  friend class RunningChild;
  void retire();

  os::Descriptor socket_;
  pid_t pid_ = 0;
};

// The keeper's process is this executable again: `main` passes the arguments after this one to `keeper_main`.
inline constexpr std::string_view keeper_argument = "--internal-keeper";
int keeper_main(char** arguments);

}  // namespace caseprof::process
