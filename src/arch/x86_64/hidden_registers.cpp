#include "unwind/hidden_registers.hpp"

#include <algorithm>

#include "arch/x86_64/machine_code.hpp"
#include "unwind/outcome.hpp"
#include "unwind/rule.hpp"

namespace caseprof::unwind {
namespace {

constexpr std::uint64_t frame_alignment = 16;
// What realignment and pushed arguments add to a frame, at most, in the cases that are recovered.
constexpr std::uint64_t frame_slack = 128;
// alloca rounds its block up from the stack pointer.
constexpr std::uint64_t block_slack = 32;

// A frame's base is where the frame pointer points: at the caller's one, with the return address above it.
class BaseSearch {
 public:
  BaseSearch(ModuleMap modules, StackCopy stack, const MemoryReader& read, RuleCache& cache, const Walk& walk)
      : modules_(modules), stack_(stack), text_(modules, read), cache_(cache), walk_(walk) {}

  std::optional<Walk> run() {
    const ProcessText::Function function = text_.function_around(walk_.frames.back().address);
    function_ = function.start;
    const auto shape = shape_of(function.bytes, walk_.registers[program_counter] - function_);
    if (!shape) return std::nullopt;
    const std::uint64_t fixed_bytes = saved_bytes() + shape->local_bytes;
    // A function that is itself at a system call need not have aligned the stack.
    const std::uint64_t lowest =
        (top() + fixed_bytes + shape->argument_bytes + frame_alignment - 1) & ~(frame_alignment - 1);
    if (shape->is_dynamic) return above_block(lowest, fixed_bytes);
    if (!shape->is_realigned) {
      if (auto whole = walk_from(lowest, CallMatch::possibly)) return whole;
    }
    return only_one(lowest, lowest + frame_slack,
                    [this](std::uint64_t base) { return walk_from(base, CallMatch::yes); });
  }

 private:
  std::uint64_t top() const { return walk_.registers[stack_pointer]; }

  // Of the registers pushed after the frame pointer.
  std::uint64_t saved_bytes() const {
    const WalkedFrame& frame = walk_.frames.back();
    const CodeRange& range = modules_[frame.range];
    const Rule& rule = cache_.find(*range.table, frame.address - range.bias);
    int lowest = -2 * word_size;
    for (const Rule::Saved saved : std::span(rule.saved).first(rule.saved_count))
      lowest = std::min<int>(lowest, saved.offset);
    return -lowest - 2 * word_size;
  }

  std::optional<Walk> walk_from(std::uint64_t base, CallMatch least) const {
    const Outcome return_address = read_stack(stack_, base + word_size);
    if (!return_address.ok || match_call(text_, return_address.value, function_) < least) return std::nullopt;
    Walk tried = walk_;
    tried.registers.set(frame_pointer, base);
    resume(modules_, stack_, cache_, tried);
    if (tried.end != WalkEnd::reached_root) return std::nullopt;
    return tried;
  }

  template <typename Attempt>
  static std::optional<Walk> only_one(std::uint64_t lowest, std::uint64_t end, Attempt attempt) {
    std::optional<Walk> found;
    for (std::uint64_t base = lowest; base < end; base += frame_alignment) {
      std::optional<Walk> whole = attempt(base);
      if (whole && found) return std::nullopt;
      if (whole) found = std::move(whole);
    }
    return found;
  }

  // The block may be of any size and hold an earlier frame of this very function. Only the true frame has a
  // local that points at the block.
  std::optional<Walk> above_block(std::uint64_t lowest, std::uint64_t fixed_bytes) const {
    std::uint64_t slot = top();
    std::uint64_t last_pointer = 0;
    return only_one(lowest, stack_.start + stack_.bytes.size(), [&](std::uint64_t base) {
      for (; slot < base; slot += word_size) {
        if (read_stack(stack_, slot).value - top() < block_slack) last_pointer = slot;
      }
      return last_pointer >= base - fixed_bytes ? walk_from(base, CallMatch::possibly) : std::nullopt;
    });
  }

  ModuleMap modules_;
  StackCopy stack_;
  ProcessText text_;
  RuleCache& cache_;
  const Walk& walk_;
  std::uint64_t function_ = 0;
};

}  // namespace

void recover_hidden_registers(ModuleMap modules, StackCopy stack, const MemoryReader& read, RuleCache& cache,
                              Walk& walk) {
  if (walk.end != WalkEnd::unknown_register || walk.missing != frame_pointer) return;
  if (auto whole = BaseSearch(modules, stack, read, cache, walk).run()) walk = std::move(*whole);
}

}  // namespace caseprof::unwind
