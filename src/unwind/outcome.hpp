#pragma once

#include <cstdint>
#include <cstring>

#include "unwind/unwind.hpp"

namespace caseprof::unwind {

// A word, or the reason why a walk that needs it must end.
struct Outcome {
  std::uint64_t value = 0;  // after copy_exhausted, the address that was wanted
  bool ok = true;
  WalkEnd end = WalkEnd::no_unwind_info;
  Register missing = register_count;

  static Outcome ended(WalkEnd reason, Register name = register_count) { return {0, false, reason, name}; }
};

inline Outcome read_register(const Registers& registers, std::uint64_t number) {
  if (number >= register_count) return Outcome::ended(WalkEnd::no_unwind_info);
  const auto name = static_cast<Register>(number);
  return registers.has(name) ? Outcome{registers[name]} : Outcome::ended(WalkEnd::unknown_register, name);
}

// `size` is at most a word.
inline Outcome read_stack(StackCopy stack, std::uint64_t address, std::size_t size = word_size) {
  const std::uint64_t offset = address - stack.start;
  if (offset >= stack.bytes.size() || stack.bytes.size() - offset < size) {
    return {address, false, WalkEnd::copy_exhausted};
  }
  std::uint64_t value = 0;
  std::memcpy(&value, stack.bytes.data() + offset, size);
  return {value};
}

}  // namespace caseprof::unwind
