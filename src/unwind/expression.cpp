#include "unwind/expression.hpp"

#include <dwarf.h>

#include <algorithm>
#include <array>

namespace caseprof::unwind {
namespace {

// Expressions can branch backward. Real ones take about ten operations.
constexpr int most_operations = 256;
constexpr std::size_t most_operands = 32;

std::optional<std::uint64_t> read_constant(std::uint8_t opcode, ByteReader& code) {
  if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31) return opcode - DW_OP_lit0;
  switch (opcode) {
    case DW_OP_const1u:
      return code.read<std::uint8_t>();
    case DW_OP_const2u:
      return code.read<std::uint16_t>();
    case DW_OP_const4u:
      return code.read<std::uint32_t>();
    case DW_OP_const1s:
      return code.widened<std::int8_t>();
    case DW_OP_const2s:
      return code.widened<std::int16_t>();
    case DW_OP_const4s:
      return code.widened<std::int32_t>();
    case DW_OP_const8u:
    case DW_OP_const8s:
      return code.read<std::uint64_t>();
    case DW_OP_constu:
      return code.uleb();
    case DW_OP_consts:
      return code.sleb();
    default:
      return std::nullopt;
  }
}

std::optional<std::uint64_t> apply_binary(std::uint8_t opcode, std::uint64_t left, std::uint64_t right) {
  const auto signed_left = static_cast<std::int64_t>(left);
  const auto signed_right = static_cast<std::int64_t>(right);
  switch (opcode) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_div:
      if (right == 0) return std::nullopt;
      return signed_right == -1 ? -left : signed_left / signed_right;  // the lowest value over -1 traps
    case DW_OP_mod:
      if (right == 0) return std::nullopt;
      return left % right;
    case DW_OP_and:
      return left & right;
    case DW_OP_or:
      return left | right;
    case DW_OP_xor:
      return left ^ right;
    case DW_OP_shl:
      return right < 64 ? left << right : 0;
    case DW_OP_shr:
      return right < 64 ? left >> right : 0;
    case DW_OP_shra:
      return signed_left >> std::min<std::uint64_t>(right, 63);
    case DW_OP_eq:
      return left == right;
    case DW_OP_ne:
      return left != right;
    case DW_OP_lt:
      return signed_left < signed_right;
    case DW_OP_le:
      return signed_left <= signed_right;
    case DW_OP_gt:
      return signed_left > signed_right;
    case DW_OP_ge:
      return signed_left >= signed_right;
    default:
      return std::nullopt;
  }
}

class ExpressionMachine {
 public:
  ExpressionMachine(Bytes expression, const Registers& registers, StackCopy stack)
      : code_(expression), registers_(registers), stack_(stack) {}

  Outcome run(std::optional<std::uint64_t> initial) {
    if (initial) push(*initial);
    for (int count = 0; count < most_operations && !code_.at_end(); ++count) {
      const Outcome outcome = execute(code_.read<std::uint8_t>());
      if (code_.failed()) break;
      if (!outcome.ok) return outcome;
    }
    const std::uint64_t result = pop();
    return code_.failed() || !code_.at_end() ? Outcome::ended(WalkEnd::no_unwind_info) : Outcome{result};
  }

 private:
  // Reports what could not be read. A malformed expression fails `code_` instead.
  Outcome execute(std::uint8_t opcode) {
    if (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31) return push_register(opcode - DW_OP_breg0);
    if (opcode == DW_OP_bregx) return push_register(code_.uleb());
    if (opcode == DW_OP_deref) return dereference(word_size);
    if (opcode == DW_OP_deref_size) return dereference(code_.read<std::uint8_t>());
    if (const auto constant = read_constant(opcode, code_)) {
      push(*constant);
    } else {
      compute(opcode);
    }
    return {};
  }

  void compute(std::uint8_t opcode) {
    switch (opcode) {
      case DW_OP_nop:
        return;
      case DW_OP_dup:
        return push(peek(0));
      case DW_OP_over:
        return push(peek(1));
      case DW_OP_pick:
        return push(peek(code_.read<std::uint8_t>()));
      case DW_OP_drop:
        pop();
        return;
      case DW_OP_swap:
        return sink_top(2);
      case DW_OP_rot:
        return sink_top(3);
      case DW_OP_neg:
        return push(-pop());
      case DW_OP_not:
        return push(~pop());
      case DW_OP_abs: {
        const std::uint64_t value = pop();
        return push(std::min(value, -value));
      }
      case DW_OP_plus_uconst:
        return push(pop() + code_.uleb());
      case DW_OP_skip:
        return branch(true);
      case DW_OP_bra:
        return branch(pop() != 0);
      default: {
        const std::uint64_t right = pop();
        const auto result = apply_binary(opcode, pop(), right);
        return result ? push(*result) : code_.fail();
      }
    }
  }

  Outcome push_register(std::uint64_t number) {
    const Outcome base = read_register(registers_, number);
    push(base.value + code_.sleb());
    return base;
  }

  Outcome dereference(std::size_t size) {
    if (size > word_size) return Outcome::ended(WalkEnd::no_unwind_info);
    const Outcome word = read_stack(stack_, pop(), size);
    push(word.value);
    return word;
  }

  void branch(bool taken) {
    const std::uint64_t distance = code_.widened<std::int16_t>();
    if (taken) code_.seek(code_.offset() + distance);
  }

  // Moves the top operand beneath the `count - 1` below it.
  void sink_top(std::size_t count) {
    if (size_ < count) return code_.fail();
    const auto end = operands_.begin() + size_;
    std::rotate(end - count, end - 1, end);
  }

  void push(std::uint64_t value) {
    if (size_ == most_operands) return code_.fail();
    operands_[size_++] = value;
  }

  std::uint64_t peek(std::size_t depth) {
    if (depth < size_) return operands_[size_ - 1 - depth];
    code_.fail();
    return 0;
  }

  std::uint64_t pop() {
    const std::uint64_t value = peek(0);
    if (size_ > 0) --size_;
    return value;
  }

  ByteReader code_;
  const Registers& registers_;
  StackCopy stack_;
  std::array<std::uint64_t, most_operands> operands_{};
  std::size_t size_ = 0;
};

}  // namespace

Outcome evaluate(Bytes expression, const Registers& registers, StackCopy stack,
                 std::optional<std::uint64_t> initial) {
  return ExpressionMachine(expression, registers, stack).run(initial);
}

}  // namespace caseprof::unwind
