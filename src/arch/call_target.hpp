#pragma once

#include <cstdint>

namespace caseprof::arch {

struct CallTarget {
  std::uint64_t address = 0;
  bool is_slot = false;  // that holds the target
};

}  // namespace caseprof::arch
