#include "unwind/undescribed_frames.hpp"

namespace caseprof::unwind {
namespace {

// A frame pointer further above the stack pointer than this is taken for some other value.
constexpr std::uint64_t largest_guessed_frame = 1 << 20;

// A frame record may be anywhere in its frame, so only the caller's own rule tells its stack pointer.
std::optional<std::uint64_t> stack_pointer_by_record(const CodeRange& range, std::uint64_t return_address,
                                                     std::uint64_t record, RuleCache& cache) {
  const auto rule = simple_rule(range, return_address - 1, cache);
  if (!rule || rule->cfa_register != stack_pointer || !rule->saved_frame_pointer) return std::nullopt;
  return record - *rule->saved_frame_pointer - rule->cfa_offset;
}

}  // namespace

// makecontext ends the chain of frame records.
bool is_context_start(const Registers& registers) {
  return registers.has(frame_pointer) && registers[frame_pointer] == 0;
}

// The kernel's frame is a siginfo and a ucontext, whose registers are followed by a record that has a magic
// number.
std::optional<Registers> registers_in_signal_frame(StackCopy stack, const Registers& registers) {
  constexpr std::uint64_t first_register = 312;
  constexpr std::uint64_t first_record = 592;
  constexpr std::uint64_t vector_record_header = 0x0000'0210'4650'8001;
  const std::uint64_t top = registers[stack_pointer];
  if (read_stack(stack, top + first_record).value != vector_record_header) return std::nullopt;
  Registers interrupted;
  for (std::uint8_t number = 0; number < register_count; ++number)
    interrupted.set(static_cast<Register>(number),
                    read_stack(stack, top + first_register + number * word_size).value);
  return interrupted;
}

Outcome guess_caller(ModuleMap modules, StackCopy stack, RuleCache& cache, Frame& frame) {
  Registers& registers = frame.registers;
  const Outcome own_record = read_register(registers, frame_pointer);
  if (!own_record.ok) return own_record;
  std::uint64_t record = own_record.value;
  std::uint64_t lowest = registers[stack_pointer];
  if (record % word_size != 0 || record - lowest > largest_guessed_frame)
    return Outcome::ended(WalkEnd::no_unwind_info);
  const Outcome saved = read_stack(stack, record + word_size);
  if (!saved.ok) return saved;
  std::uint64_t return_address = arch::code_address(saved.value);

  // After a call x30 is within the function. So one in another module, as for the vdso, is that of a leaf.
  const std::uint64_t link = registers.has(arch::x30) ? arch::code_address(registers[arch::x30]) : 0;
  const CodeRange* linked = find_range(modules, link - 1);
  if (linked != nullptr && link != return_address &&
      linked != find_range(modules, registers[program_counter])) {
    return_address = link;
  } else {
    lowest = record + 2 * word_size;
    record = read_stack(stack, record).value;
  }
  const CodeRange* caller = find_range(modules, return_address - 1);
  if (caller == nullptr) return Outcome::ended(WalkEnd::no_unwind_info);
  const std::uint64_t top = stack_pointer_by_record(*caller, return_address, record, cache).value_or(lowest);
  if (top < lowest) return Outcome::ended(WalkEnd::no_unwind_info);
  registers.keep_only(0);  // where the others were saved is unknown
  registers.set(frame_pointer, record);
  registers.set(stack_pointer, top);
  registers.set(program_counter, return_address);
  frame.interrupted = false;
  return {};
}

}  // namespace caseprof::unwind
