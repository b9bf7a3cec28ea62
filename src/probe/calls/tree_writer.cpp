#include "probe/calls/tree_writer.hpp"

#include <sys/prctl.h>

#include <ctime>
#include <new>

#include "probe/messages.hpp"
#include "probe/system_call.hpp"

namespace caseprof::probe {
namespace {

using wire::CallState;

// Zero if there is none.
std::uint32_t take_call_chunk(CallState& state) {
  while (state.chunk_cursor.load() < CallState::chunk_capacity) {
    const std::uint32_t chunk = state.chunk_cursor += 2;
    if (chunk < CallState::chunk_capacity && state.chunk_is_taken[chunk].exchange(1) == 0) return chunk;
  }
  return 0;
}

}  // namespace

std::uint64_t TreeWriter::cpu_ns() {
  timespec time{};
  system_call(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

void TreeWriter::skip_time() {
  if ((clocks_ & CallState::wall_bit) != 0) tree_->since_ticks.store(ticks());
  if ((clocks_ & CallState::cpu_bit) != 0) tree_->since_cpu_ns.store(cpu_ns());
}

// The wait is no function's time.
void TreeWriter::ask(wire::CallRequest::Kind kind, std::uintptr_t address) {
  if (tree_ != nullptr) tree_->running.store(root_);
  Request request(*channel_, wire::RequestKind::calls);
  request.add(wire::CallRequest{kind, address});
  request.ask();
  if (tree_ != nullptr) skip_time();
}

// Has the recorder look at the function's mapping now, since a process that has died shows none.
void TreeWriter::introduce(std::uintptr_t function) {
  if ((function & wire::python_key_bit) != 0) return;
  const CallState& state = *state_;
  const std::span known(state.code, std::min(state.code_count.load(), CallState::code_capacity));
  const auto holds_it = [function](const wire::CodeSpan& span) {
    return function >= span.start.load() && function < span.end.load();
  };
  if (std::ranges::none_of(known, holds_it)) ask(wire::CallRequest::learn_code, function);
}

wire::CallNodeId TreeWriter::add_node(std::uintptr_t function, wire::CallNodeId caller) {
  CallState& state = *state_;
  wire::CallNodeId id = last_node_ == 0 ? state.root_of(*tree_) : last_node_ + 1;
  if (last_node_ != 0 && id % CallState::chunk_size == 0) {
    const std::uint32_t chunk = take_call_chunk(state);
    if (chunk == 0) return 0;
    state.next_chunk[last_node_ / CallState::chunk_size] = chunk;
    id = chunk * CallState::chunk_size;
  }
  new (&node(id)) wire::CallNode{.function = function, .caller = caller};
  tree_->node_count.store(tree_->node_count.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  return last_node_ = id;
}

// Finds or makes the node of the innermost frame. False if there is no room.
bool TreeWriter::place(Frames frames) {
  wire::CallNodeId& link = *link_to(frames);
  if (link == 0) {
    introduce(frames.back().call.function);
    link = add_node(frames.back().call.function, caller_of(frames));
  }
  frames.back().node = link;
  return link != 0;
}

bool TreeWriter::take_tree() {
  CallState& state = *state_;
  for (std::uint32_t index = 0; index < CallState::thread_capacity; ++index) {
    wire::ThreadCalls& tree = state.threads[index];
    std::uint32_t vacant = wire::ThreadCalls::vacant;
    if (tree.state.load() != vacant ||
        !tree.state.compare_exchange_strong(vacant, wire::ThreadCalls::filling))
      continue;
    for (std::uint32_t used = state.threads_used.load(); used <= index;)
      state.threads_used.compare_exchange_weak(used, index + 1);
    tree.tid = thread_id();
    tree.clocks = clocks_;
    tree.interrupts_hook = interrupts_hook_ ? 1 : 0;
    tree.node_count.store(0);
    tree.running.store(0);
    system_call(SYS_prctl, PR_GET_NAME, &tree.name[0]);
    tree_ = &tree;
    skip_time();
    tree.state.store(wire::ThreadCalls::counting);
    return true;
  }
  return false;
}

bool TreeWriter::try_to_start(Frames frames) {
  if (!take_tree()) return false;
  last_node_ = 0;
  root_ = add_node(0, 0);
  bool fits = true;
  for (std::size_t depth = 1; fits && depth <= frames.size(); ++depth) fits = place(frames.first(depth));
  if (!fits) {
    retire();
    return false;
  }
  skip_time();
  run(frames);
  return true;
}

bool TreeWriter::start(Frames frames) {
  constexpr int attempts = 4;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (try_to_start(frames)) {
      calls_until_retry_ = 0;
      return true;
    }
    // Asking changes the mode, which would bring every thread without a tree here again.
    if (calls_until_retry_ > 0) return false;
    ask(wire::CallRequest::make_room, 0);
  }
  constexpr std::uint32_t calls_between_tries = 100'000;
  calls_until_retry_ = calls_between_tries;
  return false;
}

void TreeWriter::retire() {
  // A forked child does not have its parent's memory.
  if (tree_ != nullptr && mode_ >> 32 == link_state.generation) {
    system_call(SYS_prctl, PR_GET_NAME, &tree_->name[0]);
    tree_->state.store(wire::ThreadCalls::retired);
  }
  tree_ = nullptr;
}

void TreeWriter::restart(wire::Channel* linked, std::uint64_t mode, Frames frames, bool interrupts_hook) {
  const bool had_tree = tree_ != nullptr && mode_ >> 32 == link_state.generation;
  const bool had_wall_time = had_tree && (clocks_ & CallState::wall_bit) != 0;
  if (had_tree) charge_time();
  retire();
  mode_ = mode;
  channel_ = linked;
  interrupts_hook_ = interrupts_hook;
  clocks_ = interrupts_hook ? 0 : mode & (CallState::wall_bit | CallState::cpu_bit);
  if (mode == 0) return;
  linked->calls.is_instrumented.store(1);
  state_ = map_calls(*linked);
  if (state_ == nullptr) return;
  // The thread has been in its innermost function since before the window began.
  if (start(frames) && !had_wall_time) tree_->since_ticks.store(linked->calls.latest_start_ticks.load());
}

void TreeWriter::count_slowly(Frames frames) {
  if (state_ == nullptr) return;
  if (tree_ == nullptr && calls_until_retry_ > 0) {
    --calls_until_retry_;
    return miss_call();
  }
  // When the memory is full, the recorder takes over what the tree holds.
  if (tree_ == nullptr || !place(frames)) {
    retire();
    ask(wire::CallRequest::make_room, 0);
    if (!start(frames)) return miss_call();
  }
  run(frames);
  add(running_->calls, 1);
}

}  // namespace caseprof::probe
