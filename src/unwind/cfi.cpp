#include "unwind/cfi.hpp"

#include <dwarf.h>

#include <vector>

#include "unwind/eh_frame.hpp"

namespace caseprof::unwind {
namespace {

// Three opcodes carry an operand in their low bits.
constexpr std::uint8_t inline_operand_mask = 0x3f;
constexpr std::size_t most_remembered_rows = 64;

class CfiInterpreter {
 public:
  explicit CfiInterpreter(const Fde& fde) : fde_(fde), location_(fde.start) {}

  std::optional<FrameRow> run_to(std::uint64_t address) {
    if (fde_.cie.return_register != return_address_register || !run(fde_.cie.instructions, address))
      return std::nullopt;
    initial_ = row_;
    if (!run(fde_.instructions, address)) return std::nullopt;
    if (row_.cfa_expression.empty() && row_.cfa_register >= register_count) return std::nullopt;
    row_.is_signal_frame = fde_.cie.is_signal_frame;
    return row_;
  }

 private:
  using Kind = Location::Kind;

  bool run(ByteReader code, std::uint64_t address) {
    while (!code.at_end() && location_ <= address) {
      const auto opcode = code.read<std::uint8_t>();
      const std::uint8_t operand = opcode & inline_operand_mask;
      switch (opcode & ~inline_operand_mask) {
        case DW_CFA_advance_loc:
          advance(operand);
          break;
        case DW_CFA_offset:
          place(operand, {Kind::at_offset, scaled(code.uleb())});
          break;
        case DW_CFA_restore:
          restore(operand);
          break;
        default:
          if (!control(opcode, code) && !define_cfa(opcode, code) && !define_register(opcode, code))
            return false;
      }
    }
    return !code.failed();
  }

  // This and the two below return whether the opcode is of their family.
  bool control(std::uint8_t opcode, ByteReader& code) {
    switch (opcode) {
      case DW_CFA_nop:
      case DW_CFA_AARCH64_negate_ra_state:  // every return address is stripped of its signature
        return true;
      case DW_CFA_GNU_args_size:
        code.uleb();
        return true;
      case DW_CFA_set_loc:
        location_ = read_pointer(code, fde_.cie.pointer_encoding);
        return true;
      case DW_CFA_advance_loc1:
        advance(code.read<std::uint8_t>());
        return true;
      case DW_CFA_advance_loc2:
        advance(code.read<std::uint16_t>());
        return true;
      case DW_CFA_advance_loc4:
        advance(code.read<std::uint32_t>());
        return true;
      case DW_CFA_remember_state:
        if (remembered_.size() == most_remembered_rows) code.fail();
        remembered_.push_back(row_);
        return true;
      case DW_CFA_restore_state:
        if (remembered_.empty()) {
          code.fail();
        } else {
          row_ = remembered_.back();
          remembered_.pop_back();
        }
        return true;
      default:
        return false;
    }
  }

  bool define_cfa(std::uint8_t opcode, ByteReader& code) {
    switch (opcode) {
      case DW_CFA_def_cfa:
        base_cfa_on(code.uleb());
        [[fallthrough]];
      case DW_CFA_def_cfa_offset:
        row_.cfa_offset = code.uleb();
        return true;
      case DW_CFA_def_cfa_sf:
        base_cfa_on(code.uleb());
        [[fallthrough]];
      case DW_CFA_def_cfa_offset_sf:
        row_.cfa_offset = scaled(code.sleb());
        return true;
      case DW_CFA_def_cfa_register:
        base_cfa_on(code.uleb());
        return true;
      case DW_CFA_def_cfa_expression:
        row_.cfa_expression = code.block();
        if (row_.cfa_expression.empty()) code.fail();
        return true;
      default:
        return false;
    }
  }

  bool define_register(std::uint8_t opcode, ByteReader& code) {
    const std::uint64_t name = code.uleb();
    switch (opcode) {
      case DW_CFA_restore_extended:
        restore(name);
        return true;
      case DW_CFA_undefined:
        place(name, {Kind::undefined});
        return true;
      case DW_CFA_same_value:
        place(name, {Kind::unchanged});
        return true;
      case DW_CFA_register:
        place(name, {Kind::in_register, code.uleb()});
        return true;
      case DW_CFA_offset_extended:
        place(name, {Kind::at_offset, scaled(code.uleb())});
        return true;
      case DW_CFA_offset_extended_sf:
        place(name, {Kind::at_offset, scaled(code.sleb())});
        return true;
      case DW_CFA_GNU_negative_offset_extended:
        place(name, {Kind::at_offset, -scaled(code.uleb())});
        return true;
      case DW_CFA_val_offset:
        place(name, {Kind::is_offset, scaled(code.uleb())});
        return true;
      case DW_CFA_val_offset_sf:
        place(name, {Kind::is_offset, scaled(code.sleb())});
        return true;
      case DW_CFA_expression:
        place(name, {Kind::at_expression, 0, code.block()});
        return true;
      case DW_CFA_val_expression:
        place(name, {Kind::is_expression, 0, code.block()});
        return true;
      default:
        return false;
    }
  }

  std::uint64_t scaled(std::uint64_t offset) const { return offset * fde_.cie.data_alignment; }
  void advance(std::uint64_t delta) { location_ += delta * fde_.cie.code_alignment; }

  void base_cfa_on(std::uint64_t name) {
    row_.cfa_register = name;
    row_.cfa_expression = {};
  }

  // Higher numbers are vector and other registers, which never lead to a caller.
  void place(std::uint64_t name, const Location& location) {
    if (name < register_count) row_.registers[name] = location;
  }
  void restore(std::uint64_t name) {
    if (name < register_count) row_.registers[name] = initial_.registers[name];
  }

  const Fde& fde_;
  std::uint64_t location_;
  FrameRow row_;
  FrameRow initial_;
  std::vector<FrameRow> remembered_;
};

}  // namespace

std::optional<FrameRow> row_at(const Fde& fde, std::uint64_t address) {
  return CfiInterpreter(fde).run_to(address);
}

}  // namespace caseprof::unwind
