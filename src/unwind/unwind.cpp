#include "unwind/unwind.hpp"

#include "unwind/rule.hpp"
#include "unwind/step.hpp"
#include "unwind/undescribed_frames.hpp"

namespace caseprof::unwind {
namespace {

class Walker {
 public:
  Walker(ModuleMap modules, StackCopy stack, RuleCache& cache, Walk& walk)
      : modules_(modules), stack_(stack), cache_(cache), walk_(walk) {}

  void run(Frame frame) {
    const Outcome outcome = climb(frame);
    walk_.end = outcome.end;
    walk_.missing = outcome.missing;
    walk_.wanted_address = outcome.value;
    if (outcome.end == WalkEnd::unknown_register) walk_.registers = frame.registers;
  }

 private:
  Outcome climb(Frame& frame) {
    if (!frame.registers.has(program_counter))
      return Outcome::ended(WalkEnd::unknown_register, program_counter);
    // Real frames take a word each, bar the leaf and the root. Corrupt signal frames could go round for ever.
    const std::size_t most_frames = stack_.bytes.size() / word_size + 2;
    const CodeRange* range = nullptr;
    while (walk_.frames.size() < most_frames) {
      // A call can be its function's last instruction, so the return address may belong to the next one.
      const std::uint64_t address = frame.registers[program_counter] - (frame.interrupted ? 0 : 1);
      if (range == nullptr || address < range->start || address >= range->end)
        range = find_range(modules_, address);
      if (range == nullptr) break;
      WalkedFrame& walked = walk_.frames.emplace_back();
      walked.address = address;
      walked.range = static_cast<std::uint32_t>(range - modules_.data());
      if (!frame.registers.has(stack_pointer))
        return Outcome::ended(WalkEnd::unknown_register, stack_pointer);
      walked.stack_pointer = frame.registers[stack_pointer];

      const Outcome outcome = range->table != nullptr
                                  ? step(cache_.find(*range->table, address - range->bias), frame)
                                  : guess(frame);
      if (!outcome.ok) return outcome;
      // Coroutine libraries end a stack with a null return address. After a guess a null proves nothing,
      // and under a signal it is a call through a null pointer.
      if (frame.registers[program_counter] == 0 && !frame.interrupted && !walk_.used_frame_pointers) {
        return Outcome::ended(WalkEnd::reached_root);
      }
    }
    return Outcome::ended(WalkEnd::no_unwind_info);
  }

  Outcome step(const Rule& rule, Frame& frame) {
    if (rule.precedes_function && !frame.interrupted && is_context_start(frame.registers)) {
      use_exact_address(frame);
      return Outcome::ended(WalkEnd::reached_root);
    }
    if (rule.kind == Rule::Kind::offsets) [[likely]]
      return step_by_offsets(rule, stack_, frame);
    switch (rule.kind) {
      case Rule::Kind::general:
        if (rule.row->is_signal_frame) use_exact_address(frame);
        return step_by_row(*rule.row, stack_, frame);
      case Rule::Kind::root:
        return Outcome::ended(WalkEnd::reached_root);
      case Rule::Kind::entry_code:
        return frame.interrupted ? guess(frame) : Outcome::ended(WalkEnd::reached_root);
      case Rule::Kind::clone_return:
        if (!frame.interrupted) return guess(frame);
        if (is_new_thread(frame.registers)) return Outcome::ended(WalkEnd::reached_root);
        return step_by_offsets(rule, stack_, frame);
      default:
        return guess(frame);
    }
  }

  Outcome guess(Frame& frame) {
    if (const auto interrupted =
            frame.interrupted ? std::nullopt : registers_in_signal_frame(stack_, frame.registers)) {
      use_exact_address(frame);
      frame = {*interrupted, true};
      return {};
    }
    const Outcome outcome = guess_caller(modules_, stack_, cache_, frame);
    walk_.used_frame_pointers |= outcome.ok;
    return outcome;
  }

  // A trampoline's return address was planted, not pushed by a call: the byte before is another function's.
  void use_exact_address(const Frame& frame) {
    WalkedFrame& last = walk_.frames.back();
    const std::uint64_t address = frame.registers[program_counter];
    if (address < modules_[last.range].end) last.address = address;
  }

  ModuleMap modules_;
  StackCopy stack_;
  RuleCache& cache_;
  Walk& walk_;
};

}  // namespace

void unwind(ModuleMap modules, Registers registers, StackCopy stack, RuleCache& cache, Walk& walk) {
  walk.frames.clear();
  walk.used_frame_pointers = false;
  Walker(modules, stack, cache, walk).run({registers, true});
}

void resume(ModuleMap modules, StackCopy stack, RuleCache& cache, Walk& walk) {
  if (walk.end != WalkEnd::unknown_register) return;
  Frame frame{walk.registers, true};
  if (!walk.frames.empty()) {
    frame.interrupted = walk.frames.back().address == walk.registers[program_counter];
    walk.frames.pop_back();
  }
  Walker(modules, stack, cache, walk).run(frame);
}

std::optional<SimpleRule> simple_rule(const CodeRange& range, std::uint64_t address, RuleCache& cache) {
  if (range.table == nullptr) return std::nullopt;
  const Rule& rule = cache.find(*range.table, address - range.bias);
  if (rule.kind == Rule::Kind::root) return SimpleRule{.is_root = true};
  if (rule.kind != Rule::Kind::offsets || rule.return_offset == in_link_register) return std::nullopt;
  if (rule.cfa_register != stack_pointer && rule.cfa_register != frame_pointer) return std::nullopt;
  SimpleRule simple{
      .cfa_register = rule.cfa_register, .cfa_offset = rule.cfa_offset, .return_offset = rule.return_offset};
  for (const Rule::Saved saved : std::span(rule.saved).first(rule.saved_count)) {
    if (saved.name == frame_pointer) simple.saved_frame_pointer = saved.offset;
  }
  return simple;
}

}  // namespace caseprof::unwind
