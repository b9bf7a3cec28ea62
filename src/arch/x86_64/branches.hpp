#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "arch/call_target.hpp"

namespace caseprof::arch {

inline constexpr std::size_t direct_call_size = 5;

inline constexpr std::size_t longest_plain_call = 6;
// What the call that ends with these bytes, at `end`, names. Nothing if it is through a register.
inline std::optional<CallTarget> call_ending_at(std::string_view bytes, std::uint64_t end) {
  if (bytes.size() != longest_plain_call) return std::nullopt;
  std::int32_t distance = 0;
  std::memcpy(&distance, bytes.data() + 2, sizeof distance);
  if (bytes[1] == '\xe8') return CallTarget{end + distance};
  return bytes.starts_with("\xff\x15") ? std::optional(CallTarget{end + distance, true}) : std::nullopt;
}

// Whether the code, loaded at `address`, has a direct call or jump to one of the targets. Instructions are
// not decoded: five bytes that hit a given target by chance are too rare to matter.
inline bool branches_to(std::string_view code, std::uint64_t address,
                        std::span<const std::uint64_t> targets) {
  constexpr char call_rel32 = '\xe8';
  constexpr char jmp_rel32 = '\xe9';
  constexpr std::size_t length = direct_call_size;
  for (const char opcode : {call_rel32, jmp_rel32}) {
    for (auto at = code.find(opcode); at < code.size() && at + length <= code.size();
         at = code.find(opcode, at + 1)) {
      std::int32_t distance = 0;
      std::memcpy(&distance, code.data() + at + 1, sizeof distance);
      if (std::ranges::find(targets, address + at + length + distance) != targets.end()) return true;
    }
  }
  return false;
}

}  // namespace caseprof::arch
