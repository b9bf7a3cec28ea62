#pragma once

#include <cstdint>

namespace caseprof::os {

// While this lives, the calling thread gets its usual share of the CPUs, but in short turns. From Linux 6.12
// on, it then runs as soon as it wakes, even if every CPU is busy. Children inherit that, so start no program
// meanwhile.
class ShortTurns {
 public:
  ShortTurns();
  ShortTurns(const ShortTurns&) = delete;
  ShortTurns& operator=(const ShortTurns&) = delete;
  ~ShortTurns();

 private:
  std::uint64_t earlier_ns_;
};

}  // namespace caseprof::os
