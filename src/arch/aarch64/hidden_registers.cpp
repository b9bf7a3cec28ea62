#include "unwind/hidden_registers.hpp"

#include <array>

#include "arch/aarch64/instructions.hpp"
#include "unwind/outcome.hpp"

namespace caseprof::unwind {
namespace {

constexpr std::uint64_t largest_searched_frame = 8 << 10;

arch::Instructions instructions_of(const ProcessText::Function& function) {
  return {{reinterpret_cast<const char*>(function.bytes.data()), function.bytes.size()}, function.start};
}

// Where the call before a return address led, if it names that.
std::optional<std::uint64_t> called_before(const ProcessText& text, std::uint64_t return_address) {
  std::array<char, arch::instruction_size> bytes{};
  const std::uint64_t address = return_address - bytes.size();
  if (!text.is_code(address) || !text.read(address, std::as_writable_bytes(std::span(bytes))))
    return std::nullopt;
  const auto target = arch::Instructions{{bytes.data(), bytes.size()}, address}[0].call_target();
  return target ? std::optional(text.past_stub(*target)) : std::nullopt;
}

// Whether a call of `target` arrives at `callee`, through the PLT and at most one tail call.
bool leads_to(const ProcessText& text, std::uint64_t target, std::uint64_t callee) {
  target = text.past_stub(target);
  if (target == callee) return true;
  const ProcessText::Function called = text.function_around(target);
  const arch::Instructions all = instructions_of(called);
  for (std::size_t index = 0; index < all.size(); ++index) {
    const auto jump = all[index].jump_target();
    if (jump && *jump - called.start >= called.bytes.size() && text.past_stub(*jump) == callee) return true;
  }
  return false;
}

}  // namespace

// A leaf keeps its return address in x30. Its caller's is on the stack, and the call before that one names
// the caller, whose own call of the leaf must then put its return address in that very slot.
void recover_hidden_registers(ModuleMap modules, StackCopy stack, const MemoryReader& read, RuleCache& cache,
                              Walk& walk) {
  if (walk.end != WalkEnd::unknown_register || walk.missing != arch::x30 || walk.frames.size() != 1) return;
  const ProcessText text(modules, read);
  const std::uint64_t leaf = text.function_around(walk.frames.back().address).start;
  const std::uint64_t top = walk.registers[stack_pointer];
  for (std::uint64_t slot = top; slot < top + largest_searched_frame; slot += word_size) {
    const std::uint64_t outer = arch::code_address(read_stack(stack, slot).value);
    const auto start = called_before(text, outer);
    const ProcessText::Function caller = start ? text.function_around(*start) : ProcessText::Function();
    const arch::Instructions all = instructions_of(caller);
    for (std::size_t index = 0; index < all.size(); ++index) {
      const auto target = all[index].call_target();
      if (!target || !leads_to(text, *target, leaf)) continue;
      Walk tried = walk;
      tried.registers.set(arch::x30, all[index + 1].address);
      tried.registers.set(frame_pointer, slot - word_size);
      resume(modules, stack, cache, tried);
      if (tried.end != WalkEnd::reached_root || tried.frames.size() < 3 ||
          tried.frames[2].address != outer - 1 || tried.frames[2].stack_pointer <= slot) {
        continue;
      }
      walk = std::move(tried);
      return;
    }
  }
}

}  // namespace caseprof::unwind
