#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "unwind/byte_reader.hpp"
#include "unwind/registers.hpp"

namespace caseprof::unwind {

struct Fde;

// Where the caller's value of a register is. "At" means in memory at that address.
struct Location {
  enum class Kind : std::uint8_t {
    unchanged,
    undefined,
    at_offset,
    is_offset,
    in_register,
    at_expression,
    is_expression
  };
  Kind kind = Kind::unchanged;
  std::uint64_t operand = 0;  // an offset from the CFA, or a register's number
  Bytes expression;
};

// The call frame information for one instruction.
struct FrameRow {
  // The CFA is the expression's value or, without one, the register plus the offset.
  Bytes cfa_expression;
  std::uint64_t cfa_register = register_count;
  std::uint64_t cfa_offset = 0;
  std::array<Location, register_count> registers;
  bool is_signal_frame = false;
};

// Runs the entry's instructions up to `address`. Nothing if they are corrupt.
std::optional<FrameRow> row_at(const Fde& fde, std::uint64_t address);

}  // namespace caseprof::unwind
