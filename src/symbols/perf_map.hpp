#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace caseprof::symbols {

// The names that a JIT compiler wrote to /tmp/perf-PID.map: lines of "START SIZE name", in hex.
class PerfMap {
 public:
  explicit PerfMap(std::string_view text);

  // Empty if unknown. Where lines overlap the last one counts.
  std::string_view name_of(std::uint64_t address) const;

 private:
  void assign(std::uint64_t start, std::uint64_t end, std::size_t name);

  std::vector<std::string> names_{""};
  // From each address up to the next one, an index into `names_`.
  std::map<std::uint64_t, std::size_t> name_from_{{0, 0}};
};

}  // namespace caseprof::symbols
