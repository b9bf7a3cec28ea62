#pragma once

#include <algorithm>
#include <span>

#include "arch/aarch64/instructions.hpp"

#include "arch/call_target.hpp"

namespace caseprof::arch {

inline constexpr std::size_t direct_call_size = instruction_size;

inline constexpr std::size_t longest_plain_call = instruction_size;
// What the call that ends with these bytes, at `end`, names. Nothing if it is through a register.
inline std::optional<CallTarget> call_ending_at(std::string_view bytes, std::uint64_t end) {
  const auto target = Instructions{bytes, end - instruction_size}[0].call_target();
  return target ? std::optional(CallTarget{*target}) : std::nullopt;
}

// Whether the code, loaded at `address`, has a direct call or jump to one of the targets.
inline bool branches_to(std::string_view code, std::uint64_t address,
                        std::span<const std::uint64_t> targets) {
  const Instructions all{code, address};
  for (std::size_t index = 0; index < all.size(); ++index) {
    const auto target = all[index].call_target() ? all[index].call_target() : all[index].jump_target();
    if (target && std::ranges::find(targets, *target) != targets.end()) return true;
  }
  return false;
}

}  // namespace caseprof::arch
