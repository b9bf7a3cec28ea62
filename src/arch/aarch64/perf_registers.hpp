#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "arch/aarch64/registers.hpp"

namespace caseprof::arch {

// With perf's numbers, in their order in a sample.
inline constexpr auto sampled_registers = [] {
  std::array<std::pair<int, Register>, register_count> all{};
  for (int number = 0; number < register_count; ++number)
    all[number] = {number, static_cast<Register>(number)};
  return all;
}();

constexpr std::uint64_t sampled_register_mask() { return (std::uint64_t{1} << register_count) - 1; }

}  // namespace caseprof::arch
