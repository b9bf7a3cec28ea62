#pragma once

#include "os/descriptor.hpp"

namespace caseprof::process {

// Copies a pipe into a log. Given the log itself, a program would truncate it by opening /dev/stderr.
class OutputRelay {
 public:
  OutputRelay() = default;
  OutputRelay(os::Descriptor pipe, os::Descriptor log) : pipe_(std::move(pipe)), log_(std::move(log)) {}

  // Negative once the last writer has gone.
  int pipe() const { return pipe_.get(); }
  // The errno of the first write that failed. The rest is read and dropped, so no writer is held up.
  int error() const { return error_; }

  // Copies what the pipe holds now, and never waits for more.
  void copy_available();
  // Leaves the remaining writers, if any, to a process that holds nothing else open and ends with them.
  // Only for a caller with one thread.
  void continue_in_background();

 private:
  os::Descriptor pipe_;
  os::Descriptor log_;
  int error_ = 0;
};

}  // namespace caseprof::process
