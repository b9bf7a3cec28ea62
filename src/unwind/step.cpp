#include "unwind/step.hpp"

#include <algorithm>

#include "unwind/expression.hpp"

namespace caseprof::unwind {
namespace {

Outcome frame_address(const FrameRow& row, const Registers& registers, StackCopy stack) {
  if (!row.cfa_expression.empty()) return evaluate(row.cfa_expression, registers, stack);
  Outcome cfa = read_register(registers, row.cfa_register);
  cfa.value += row.cfa_offset;
  return cfa;
}

// Compilers do not note that an epilogue has popped a register. Its slot is then below the stack pointer,
// where the copy may not reach, and the register itself holds the caller's value.
bool already_popped(const Frame& frame, std::uint64_t slot) {
  return frame.interrupted && slot < frame.registers[stack_pointer];
}

Outcome callers_value(const FrameRow& row, Register name, std::uint64_t cfa, StackCopy stack,
                      const Frame& frame) {
  const Location& location = row.registers[name];
  const Registers& registers = frame.registers;
  constexpr bool has_link_register = return_address_offset == in_link_register;
  const bool preserved =
      name == return_address_register ? has_link_register : (callee_saved >> name & 1U) != 0;
  switch (location.kind) {
    case Location::Kind::unchanged:
      if (name == stack_pointer) return {cfa};
      if (preserved) return read_register(registers, name);
      break;
    case Location::Kind::undefined:
      break;
    case Location::Kind::is_offset:
      return {cfa + location.operand};
    case Location::Kind::in_register:
      return read_register(registers, location.operand);
    case Location::Kind::is_expression:
      return evaluate(location.expression, registers, stack, cfa);
    case Location::Kind::at_offset: {
      const std::uint64_t slot = cfa + location.operand;
      const Outcome word = read_stack(stack, slot);
      return !word.ok && preserved && already_popped(frame, slot) ? read_register(registers, name) : word;
    }
    case Location::Kind::at_expression: {
      const Outcome slot = evaluate(location.expression, registers, stack, cfa);
      if (!slot.ok) return slot;
      // In a realigned frame GCC gives slots relative to the frame pointer, and keeps them after popping it.
      // They then point outside the frame.
      const bool stale = already_popped(frame, slot.value) || (frame.interrupted && slot.value >= cfa);
      if (stale && preserved && !row.is_signal_frame) return read_register(registers, name);
      return read_stack(stack, slot.value);
    }
  }
  return Outcome::ended(WalkEnd::no_unwind_info);
}

}  // namespace

const CodeRange* find_range(ModuleMap modules, std::uint64_t address) {
  const auto range = std::partition_point(modules.begin(), modules.end(),
                                          [&](const CodeRange& code) { return code.end <= address; });
  return range != modules.end() && range->start <= address ? &*range : nullptr;
}

Outcome step_by_offsets(const Rule& rule, StackCopy stack, Frame& frame) {
  Registers& registers = frame.registers;
  if (!registers.has(rule.cfa_register)) return Outcome::ended(WalkEnd::unknown_register, rule.cfa_register);
  const std::uint64_t cfa = registers[rule.cfa_register] + rule.cfa_offset;
  const bool is_saved = rule.return_offset != in_link_register;
  if (cfa < registers[stack_pointer] + (is_saved ? 1 : 0)) return Outcome::ended(WalkEnd::no_unwind_info);
  const Outcome return_address = is_saved ? read_stack(stack, cfa + rule.return_offset)
                                          : read_register(registers, return_address_register);
  if (!return_address.ok) return return_address;
  for (const Rule::Saved saved : std::span(rule.saved).first(rule.saved_count)) {
    const std::uint64_t slot = cfa + saved.offset;
    if (const Outcome word = read_stack(stack, slot); word.ok) {
      registers.set(saved.name, word.value);
    } else if (!already_popped(frame, slot)) {
      registers.forget(saved.name);
    }
  }
  registers.keep_only(callee_saved);
  registers.set(stack_pointer, cfa);
  registers.set(program_counter, arch::code_address(return_address.value));
  frame.interrupted = false;
  return {};
}

Outcome step_by_row(const FrameRow& row, StackCopy stack, Frame& frame) {
  const Outcome cfa = frame_address(row, frame.registers, stack);
  if (!cfa.ok) return cfa;
  Registers caller;
  for (unsigned number = 0; number < register_count; ++number) {
    const auto name = static_cast<Register>(number);
    const Outcome value = callers_value(row, name, cfa.value, stack, frame);
    if (value.ok) {
      caller.set(name, value.value);
    } else if (name == stack_pointer || name == return_address_register) {
      return value;
    }
  }
  caller.forget(return_address_register);
  caller.set(program_counter, arch::code_address(caller[return_address_register]));
  // Only a signal changes stacks, and only an interrupted frame (vfork, longjmp) can take up no room.
  if (!frame.interrupted && !row.is_signal_frame && caller[stack_pointer] <= frame.registers[stack_pointer]) {
    return Outcome::ended(WalkEnd::no_unwind_info);
  }
  frame = {caller, row.is_signal_frame};
  return {};
}

}  // namespace caseprof::unwind
