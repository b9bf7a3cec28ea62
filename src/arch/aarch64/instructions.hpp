#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace caseprof::arch {

inline constexpr std::size_t instruction_size = 4;

struct Instruction {
  std::uint32_t bits = 0;  // zero is no instruction
  std::uint64_t address = 0;

  // Of `bl` and of `b`.
  std::optional<std::uint64_t> call_target() const { return target_if(bits >> 26 == 0x25); }
  std::optional<std::uint64_t> jump_target() const { return target_if(bits >> 26 == 0x05); }
  // What `adr` and `adrp` compute.
  std::optional<std::uint64_t> own_relative() const {
    if ((bits & 0x1f00'0000) != 0x1000'0000) return std::nullopt;
    const std::uint64_t amount = extended((bits >> 3 & 0x1f'fffc) | (bits >> 29 & 3), 21);
    return bits >> 31 == 0 ? address + amount : (address & ~std::uint64_t{0xfff}) + (amount << 12);
  }
  // What `add x, base, #n` adds, and `ldr x, [base, #n]`.
  std::optional<std::uint64_t> offset_from_base() const {
    const std::uint64_t amount = bits >> 10 & 0xfff;
    if (bits >> 22 == 0x244) return amount;
    return bits >> 22 == 0x3e5 ? std::optional(8 * amount) : std::nullopt;
  }
  unsigned destination() const { return bits & 31; }
  unsigned base() const { return bits >> 5 & 31; }
  bool is_landing_pad() const { return bits == 0xd503'245f; }  // bti c

 private:
  static std::uint64_t extended(std::uint64_t value, int width) {
    return static_cast<std::int64_t>(value << (64 - width)) >> (64 - width);
  }
  std::optional<std::uint64_t> target_if(bool is_branch) const {
    return is_branch ? std::optional(address + instruction_size * extended(bits, 26)) : std::nullopt;
  }
};

struct Instructions {
  std::string_view code;
  std::uint64_t address = 0;

  std::size_t size() const { return code.size() / instruction_size; }
  Instruction operator[](std::size_t index) const {
    Instruction instruction{0, address + index * instruction_size};
    if (index < size())
      std::memcpy(&instruction.bits, code.data() + index * instruction_size, instruction_size);
    return instruction;
  }
  // A PLT entry goes on with `adrp x16, page; ldr x17, [x16, #offset]`.
  std::optional<std::uint64_t> plt_slot(std::size_t index) const {
    const Instruction first = (*this)[index];
    const Instruction second = (*this)[index + 1];
    const auto page = first.own_relative();
    const auto offset = second.offset_from_base();
    if (!page || !offset || first.destination() != 16 || second.destination() != 17) return std::nullopt;
    return *page + *offset;
  }
};

}  // namespace caseprof::arch
