#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "arch/arch.hpp"
#include "probe/calls/shadow_stack.hpp"
#include "probe/link.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::probe {

// One thread's end of a wire::ThreadCalls. Indices from shared memory are wrapped, so a stray write there
// cannot crash the program.
class TreeWriter {
 public:
  using Frames = std::span<ShadowStack::Frame>;

  // Tells apart the modes of all links, a parent process's too. Zero while nothing counts.
  static std::uint64_t wanted_mode(const wire::Channel* linked) {
    const std::uint32_t mode = linked != nullptr ? linked->calls.mode.load(std::memory_order_relaxed) : 0;
    return mode == 0 ? 0 : std::uint64_t{link_state.generation} << 32 | mode;
  }
  std::uint64_t mode() const { return mode_; }
  bool has_tree() const { return tree_ != nullptr; }

  // Retires the tree and, unless `mode` is zero, starts one that has the frames' path.
  void restart(wire::Channel* linked, std::uint64_t mode, Frames frames, bool interrupts_hook);
  // For a tree that may be half changed. The next hook starts another.
  void abandon() {
    retire();
    mode_ = 0;
  }

  // Gives the time since the last charge to the running function. Needs a tree.
  void charge_time() {
    if ((clocks_ & wire::CallState::wall_bit) != 0)
      advance(tree_->since_ticks, ticks(), running_->wall_ticks);
    if ((clocks_ & wire::CallState::cpu_bit) != 0) advance(tree_->since_cpu_ns, cpu_ns(), running_->cpu_ns);
  }
  // Gives it to no function. Needs a tree.
  void skip_time();
  // Makes the innermost frame the running one. Needs a tree.
  void run(Frames frames) {
    const wire::CallNodeId id = frames.empty() ? root_ : frames.back().node;
    running_ = &node(id);
    tree_->running.store(id, std::memory_order_release);
  }
  // Counts the call of the innermost frame.
  void count(Frames frames) {
    if (tree_ == nullptr) return count_slowly(frames);
    const wire::CallNodeId id = *link_to(frames);
    if (id == 0) return count_slowly(frames);
    frames.back().node = id;
    run(frames);
    add(running_->calls, 1);
  }
  void miss_call() { ++channel_->calls.missed_calls; }

 private:
  // Only this thread writes, so no locked instruction is needed.
  static void add(std::atomic<std::uint64_t>& sum, std::uint64_t amount) {
    sum.store(sum.load(std::memory_order_relaxed) + amount, std::memory_order_release);
  }
  // In this order the recorder, which reads the sum first, never sees a stretch twice.
  static void advance(std::atomic<std::uint64_t>& since, std::uint64_t now, std::atomic<std::uint64_t>& sum) {
    const std::uint64_t before = since.load(std::memory_order_relaxed);
    since.store(now, std::memory_order_relaxed);
    if (now > before) add(sum, now - before);
  }
  static std::uint64_t cpu_ns();
  std::uint64_t ticks() const {
    return (mode_ & wire::CallState::cycle_bit) != 0 ? arch::read_cycles() : kernel_time_ns();
  }

  wire::CallNode& node(wire::CallNodeId id) const {
    return state_->nodes[id % wire::CallState::node_capacity];
  }
  wire::CallNodeId caller_of(Frames frames) const {
    if (frames.size() == 1) return root_;
    return frames[std::min<std::size_t>(frames.size() - 1, wire::CallState::deepest_path) - 1].node;
  }
  // What holds, or would hold, the id of the innermost frame's node.
  wire::CallNodeId* link_to(Frames frames) const {
    const std::uintptr_t function = frames.back().call.function;
    wire::CallNodeId* link = &node(caller_of(frames)).first_callee;
    constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
    for (std::uint64_t hash = function * golden_ratio | 1;
         *link != 0 && node(*link).function != function && hash != 0; hash <<= 1) {
      link = &node(*link).siblings[hash >> 63];
    }
    return link;
  }

  void count_slowly(Frames frames);
  bool start(Frames frames);
  bool try_to_start(Frames frames);
  bool take_tree();
  bool place(Frames frames);
  wire::CallNodeId add_node(std::uintptr_t function, wire::CallNodeId caller);
  void introduce(std::uintptr_t function);
  void ask(wire::CallRequest::Kind kind, std::uintptr_t address);
  void retire();

  std::uint64_t mode_ = 0;
  wire::Channel* channel_ = nullptr;
  wire::CallState* state_ = nullptr;  // null if it could not be mapped
  wire::ThreadCalls* tree_ = nullptr;
  wire::CallNode* running_ = nullptr;
  wire::CallNodeId root_ = 0;
  wire::CallNodeId last_node_ = 0;
  std::uint32_t clocks_ = 0;
  std::uint32_t calls_until_retry_ = 0;
  bool interrupts_hook_ = false;
};

}  // namespace caseprof::probe
