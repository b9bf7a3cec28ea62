#include "probe/calls/shadow_stack.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "probe/stack_extent.hpp"
#include "probe/system_call.hpp"

namespace caseprof::probe {

bool ShadowStack::grow() {
  constexpr std::uint32_t first_capacity = 256;
  const std::uint32_t wanted = std::max(first_capacity, 2 * capacity_);
  const long address = system_call(SYS_mmap, nullptr, wanted * sizeof(Frame), PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address < 0) return false;
  // Not by mremap: the frames must be valid wherever a signal handler may jump out.
  std::copy_n(frames_, depth_, reinterpret_cast<Frame*>(address));
  Frame* const old = std::exchange(frames_, reinterpret_cast<Frame*>(address));
  if (const std::size_t count = std::exchange(capacity_, wanted); count != 0)
    system_call(SYS_munmap, old, count * sizeof(Frame));
  return true;
}

void ShadowStack::release() {
  if (frames_ != nullptr) system_call(SYS_munmap, frames_, capacity_ * sizeof(Frame));
  *this = {};
}

// The top frame has the call's return address, so the call is inlined there, unless this is a new call from
// the same place and the old one was left without a hook. Returns whether a host remains.
bool ShadowStack::drop_until_host(const HookCall& call) {
  const std::uintptr_t stack_pointer = frames_[depth_ - 1].call.stack_pointer;
  std::uint32_t host = depth_;
  while (host > 0 && frames_[host - 1].call.stack_pointer == stack_pointer &&
         frames_[host - 1].call.return_address == call.return_address) {
    if (frames_[--host].call.hook_site == call.hook_site) depth_ = host;
  }
  if (depth_ == host) return false;
  // One indirect call reaches many functions. The hook of a function that is not inlined follows its start
  // with no other function's start between.
  constexpr std::uintptr_t longest_prologue = 256;
  const HookCall& outer = frames_[host].call;
  const std::uintptr_t offset = call.hook_site - call.function;
  if (offset < longest_prologue && offset < call.hook_site - outer.function &&
      outer.hook_site - outer.function < longest_prologue) {
    depth_ = host;
  }
  return depth_ != host;
}

// Asks the kernel only if the answer could keep frames from being dropped.
bool ShadowStack::has_entered_signal_stack(std::uintptr_t stack_pointer) {
  const bool is_above_top = depth_ > 0 && frames_[depth_ - 1].call.stack_pointer < stack_pointer;
  if (!is_above_top && !is_on_signal_stack(stack_pointer)) return false;
  stack_t current{};
  system_call(SYS_sigaltstack, nullptr, &current);
  signal_stack_ = reinterpret_cast<std::uintptr_t>(current.ss_sp);
  signal_stack_size_ = current.ss_size;
  return is_on_signal_stack(stack_pointer);
}

// Whether the chain of frame records, from the one with this return slot, passes the top frame by.
bool ShadowStack::is_called_from_further_out(StackExtent& extent, std::uintptr_t slot) const {
  const Frame& top = frames_[depth_ - 1];
  std::uintptr_t record = 0;
  if (top.return_slot == 0 || !extent.read_word(slot - word_size, record) ||
      record + word_size <= top.return_slot)
    return false;
  for (std::uint32_t depth = depth_ - 1; depth > 0; --depth) {
    if (frames_[depth - 1].return_slot == record + word_size) return true;
  }
  return false;
}

bool ShadowStack::repair_and_enter(const HookCall& call) {
  StackExtent extent(call.stack_pointer);
  Frame entered{call, 0, 0, extent.is_own() && !has_entered_signal_stack(call.stack_pointer)};
  // The search for the return address never passes the real one, so it stays on this stack.
  constexpr std::uintptr_t longest_search = 16 << 10;
  std::uintptr_t slot = call.stack_pointer;
  while (depth_ > 0) {
    const Frame& top = frames_[depth_ - 1];
    if (top.is_on_own_stack && !entered.is_on_own_stack) break;
    const std::uintptr_t top_pointer = top.call.stack_pointer;
    if (top.is_on_own_stack != entered.is_on_own_stack || top_pointer < call.stack_pointer) {
      --depth_;
      continue;
    }
    if (std::uintptr_t word = 0; extent.is_own() && top_pointer > call.stack_pointer &&
                                 extent.read_word(top_pointer - word_size, word) &&
                                 arch::code_address(word) == call.return_address) {
      entered.return_slot = top_pointer - word_size;
      break;
    }
    const std::uintptr_t end = std::min(top_pointer, call.stack_pointer + longest_search);
    while (slot < end && word_at(slot) != call.return_address) slot += word_size;
    if (slot >= top_pointer) {
      if (top.call.return_address != call.return_address) {
        --depth_;
      } else if (drop_until_host(call)) {
        entered.return_slot = frames_[depth_ - 1].return_slot;
        break;
      }
      continue;
    }
    if constexpr (arch::return_address_offset == 0) {
      // The function has saved it anywhere in its frame, as a rule beside the address of its caller's.
      if (slot < end) entered.return_slot = slot;
      if (slot < end && is_called_from_further_out(extent, slot)) {
        --depth_;
        continue;
      }
    }
    // Code without hooks lies between. It has written over the frames that were left.
    std::uintptr_t word = 0;
    if (!extent.is_own() || !extent.read_word(top.return_slot, word) ||
        arch::code_address(word) == top.call.return_address)
      break;
    --depth_;
  }
  if (depth_ == capacity_ && !grow()) return false;
  frames_[depth_++] = entered;
  return true;
}

void ShadowStack::repair_and_leave(const HookCall& call) {
  const bool is_on_own_stack =
      StackExtent(call.stack_pointer).is_own() && !is_on_signal_stack(call.stack_pointer);
  bool has_dropped_it = false;
  for (; depth_ > 0; --depth_) {
    const Frame& top = frames_[depth_ - 1];
    const bool is_left = top.is_on_own_stack == is_on_own_stack ? top.call.stack_pointer < call.stack_pointer
                                                                : is_on_own_stack;
    if (!is_left) break;
    has_dropped_it = has_dropped_it || top.call.function == call.function;
  }
  if (has_dropped_it && is_tail_call(call)) return;
  // Above it may be inlined functions that were left. A fiber that was suspended has no frames to find.
  constexpr std::uint32_t longest_search = 256;
  for (std::uint32_t depth = depth_; depth > 0 && depth_ - depth < longest_search; --depth) {
    const Frame& frame = frames_[depth - 1];
    if (frame.is_on_own_stack != is_on_own_stack) return;
    if (frame.call.function == call.function &&
        (frame.call.return_address == call.return_address || (depth == depth_ && !has_dropped_it))) {
      depth_ = depth - 1;
      return;
    }
  }
}

}  // namespace caseprof::probe
