#pragma once

#include <cstdint>

namespace caseprof::record {

// The wall clock of the call hooks: the CPU's counter where that is sound, as it is the cheapest to read.
class CallClock {
 public:
  struct Reading {
    std::uint64_t ticks = 0;
    double ns_per_tick = 1;
  };

  CallClock();

  bool counts_cycles() const { return counts_cycles_; }
  // The rate is measured over this object's life, so it is precise enough for any stretch within that.
  Reading read() const;

 private:
  struct Moment {
    std::uint64_t cycles = 0;
    std::int64_t ns = 0;
  };
  static Moment now();

  bool counts_cycles_;
  Moment first_;
};

}  // namespace caseprof::record
