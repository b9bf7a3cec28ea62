#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "wire/channel.hpp"

namespace caseprof::record {

struct StandDown {
  pid_t pid = 0;  // zero if the process had not joined
  bool is_timer_only = false;
  std::string sentence;
};

// Reads the notes of the probes that have stopped in order to do no harm.
class StandDownReader {
 public:
  // Times are given from this moment on.
  void set_start(std::int64_t start_ns) { start_ns_ = start_ns; }
  // Takes the new ones out of the hub.
  std::vector<StandDown> read(wire::Hub& hub);

 private:
  std::int64_t start_ns_ = 0;
  // Each program and cause keeps the time of its first note, so that repeats make one warning.
  std::map<std::string, std::int64_t> first_ns_;
};

}  // namespace caseprof::record
