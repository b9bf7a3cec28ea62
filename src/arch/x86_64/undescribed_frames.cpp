#include "unwind/undescribed_frames.hpp"

namespace caseprof::unwind {
namespace {

// Of the stack pointer at a call, and so of every CFA.
constexpr std::uint64_t call_alignment = 16;
constexpr std::uint64_t most_context_argument_bytes = 32 * word_size;
// A frame pointer further above the stack pointer than this is taken for some other value.
constexpr std::uint64_t largest_guessed_frame = 1 << 20;

bool holds_return_address(ModuleMap modules, StackCopy stack, std::uint64_t slot) {
  const Outcome word = read_stack(stack, slot);
  return word.ok && find_range(modules, word.value - 1) != nullptr;
}

// A register that a prologue has just pushed may hold one.
bool is_function_pointer(ModuleMap modules, RuleCache& cache, std::uint64_t word) {
  const CodeRange* range = find_range(modules, word - 1);
  return range != nullptr && range->table != nullptr &&
         cache.find(*range->table, word - 1 - range->bias).precedes_function;
}

Outcome return_through(StackCopy stack, std::uint64_t slot, Frame& frame) {
  frame.registers.keep_only(1U << arch::rbp);  // where the others were saved is unknown
  frame.registers.set(arch::rsp, slot + word_size);
  frame.registers.set(arch::rip, read_stack(stack, slot).value);
  frame.interrupted = false;
  return {};
}

}  // namespace

bool is_context_start(const Registers& registers) {
  // makecontext points rbx at the successor context's slot, just above the arguments.
  return registers.has(arch::rbx) && registers[arch::rsp] % call_alignment == 0 &&
         registers[arch::rbx] - registers[arch::rsp] <= most_context_argument_bytes;
}

// libc describes its trampoline.
std::optional<Registers> registers_in_signal_frame(StackCopy /*stack*/, const Registers& /*registers*/) {
  return std::nullopt;
}

Outcome guess_caller(ModuleMap modules, StackCopy stack, RuleCache& cache, Frame& frame) {
  const std::uint64_t top = frame.registers[arch::rsp];
  const bool aligned = top % call_alignment == 0;
  // In a frameless leaf, at a first instruction and at `ret`, rbp is the caller's and would skip it.
  if (frame.interrupted && !aligned && holds_return_address(modules, stack, top) &&
      !is_function_pointer(modules, cache, read_stack(stack, top).value)) {
    return return_through(stack, top, frame);
  }
  const Outcome base = read_register(frame.registers, arch::rbp);
  if (!base.ok) return base;
  // Likewise between `push %rbp` and `mov %rsp,%rbp`.
  if (frame.interrupted && aligned && read_stack(stack, top).value == base.value &&
      holds_return_address(modules, stack, top + word_size)) {
    return return_through(stack, top + word_size, frame);
  }
  if (base.value % word_size != 0 || base.value - top > largest_guessed_frame) {
    return Outcome::ended(WalkEnd::no_unwind_info);
  }
  const std::uint64_t slot = base.value + word_size;
  if (const Outcome word = read_stack(stack, slot); !word.ok) return word;
  if (!holds_return_address(modules, stack, slot)) return Outcome::ended(WalkEnd::no_unwind_info);
  frame.registers.set(arch::rbp, read_stack(stack, base.value).value);
  return return_through(stack, slot, frame);
}

}  // namespace caseprof::unwind
