#pragma once

#include <cstdint>
#include <span>

#include "arch/arch.hpp"
#include "wire/calls.hpp"

namespace caseprof::probe {

class StackExtent;

// What a hook knows of the function that called it. An inlined function shares `return_address`, and mostly
// `stack_pointer`, with its host.
struct HookCall {
  std::uintptr_t function;
  std::uintptr_t return_address;  // the function's
  std::uintptr_t hook_site;       // the hook's own return address
  std::uintptr_t stack_pointer;   // before the call of the hook
};

// The instrumented functions that a thread is in. A longjmp, an exception in clang's code or a switch of
// fibers leaves functions without a hook, so each hook first drops the frames that the real stack has lost.
class ShadowStack {
 public:
  struct Frame {
    HookCall call;
    std::uintptr_t return_slot;  // where the return address lies; zero if unknown
    wire::CallNodeId node;
    bool is_on_own_stack;  // not on a fiber's or a signal stack
  };

  std::span<Frame> frames() const { return {frames_, depth_}; }
  bool has_memory() const { return frames_ != nullptr; }

  // False if there is no memory for the frame.
  bool enter(const HookCall& call) {
    if (depth_ == 0 || depth_ == capacity_) return repair_and_enter(call);
    const Frame& top = frames_[depth_ - 1];
    if (!is_called_by(top, call)) return repair_and_enter(call);
    frames_[depth_++] = {call, top.call.stack_pointer - word_size, 0, top.is_on_own_stack};
    return true;
  }

  void leave(const HookCall& call) {
    if (depth_ == 0) return;
    const Frame& top = frames_[depth_ - 1];
    const std::uintptr_t expected = is_tail_call(call) ? top.return_slot + word_size : top.call.stack_pointer;
    if (top.call.function != call.function || call.stack_pointer != expected) return repair_and_leave(call);
    --depth_;
  }

  // For a language whose calls and returns are all reported.
  bool push(const HookCall& call) {
    if (depth_ == capacity_ && !grow()) return false;
    frames_[depth_++] = {call};
    return true;
  }
  void pop() { depth_ -= depth_ > 0 ? 1 : 0; }
  void clear() { depth_ = 0; }

  void release();

 private:
  static constexpr std::uintptr_t word_size = sizeof(std::uintptr_t);

  static std::uintptr_t word_at(std::uintptr_t address) {
    return arch::code_address(*reinterpret_cast<const std::uintptr_t*>(address));
  }
  // The function has given up its frame and jumped to the hook.
  static bool is_tail_call(const HookCall& call) { return call.hook_site == call.return_address; }
  static bool is_called_by(const Frame& caller, const HookCall& call) {
    // A frame further away may be on a fiber's stack that has been unmapped.
    constexpr std::uintptr_t same_stack_reach = 2048;
    const std::uintptr_t slot = caller.call.stack_pointer - word_size;
    return slot - call.stack_pointer < same_stack_reach && word_at(slot) == call.return_address;
  }

  bool is_called_from_further_out(StackExtent& extent, std::uintptr_t slot) const;
  bool repair_and_enter(const HookCall& call);
  void repair_and_leave(const HookCall& call);
  bool drop_until_host(const HookCall& call);
  bool grow();
  bool is_on_signal_stack(std::uintptr_t address) const {
    return address - signal_stack_ < signal_stack_size_;
  }
  bool has_entered_signal_stack(std::uintptr_t stack_pointer);

  Frame* frames_ = nullptr;
  std::uint32_t depth_ = 0;
  std::uint32_t capacity_ = 0;
  // As last seen. It may lie within the thread's own stack.
  std::uintptr_t signal_stack_ = 0;
  std::size_t signal_stack_size_ = 0;
};

}  // namespace caseprof::probe
