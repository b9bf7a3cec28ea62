#pragma once

#include <sys/types.h>

#include <cstdint>

namespace caseprof::record {

// The threads and the stretch of time that a profile is about. This one is the whole recording.
class Window {
 public:
  virtual ~Window() = default;

  virtual bool contains(pid_t /*pid*/, pid_t /*tid*/, std::int64_t /*time_ns*/) const { return true; }
  // Whether any thread of the process can be in the window.
  virtual bool covers_process(pid_t /*pid*/) const { return true; }
};

}  // namespace caseprof::record
