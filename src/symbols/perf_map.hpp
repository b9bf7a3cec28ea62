#pragma once

#include <cstdint>
#include <string_view>

namespace caseprof::symbols {

// The names that a JIT compiler wrote to /tmp/perf-PID.map: lines of "START SIZE name", in hex.
class PerfMap {
 public:
  explicit PerfMap(std::string_view text);

  // Empty if unknown. Where lines overlap the last one counts.
  std::string_view name_of(std::uint64_t address) const;
};

}  // namespace caseprof::symbols
