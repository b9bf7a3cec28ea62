#pragma once

#include <atomic>
#include <cstdint>

// Each thread sums its calls in a tree of its own, without locks. The recorder reads the trees at a window's
// edges, and frees one for reuse once its thread has retired it.
namespace caseprof::wire {

using CallNodeId = std::uint32_t;  // an index into CallState::nodes; zero for none

// One call path. The sums only grow.
struct CallNode {
  std::uint64_t function;  // its address; zero for a tree's root
  std::atomic<std::uint64_t> calls;
  std::atomic<std::uint64_t> wall_ticks;  // self time
  std::atomic<std::uint64_t> cpu_ns;
  CallNodeId caller;
  // For the probe: the callees form a search tree by the bits of a hash of their addresses.
  CallNodeId first_callee;
  CallNodeId siblings[2];
};

struct alignas(64) ThreadCalls {
  enum State : std::uint32_t { vacant, filling, counting, retired };

  std::atomic<std::uint32_t> state;
  std::int32_t tid;
  std::uint32_t clocks;  // bits of CallControl::mode
  std::atomic<std::uint32_t> node_count;
  // The node that has been running since the two times, which its sums do not hold yet.
  std::atomic<CallNodeId> running;
  std::atomic<std::uint64_t> since_ticks;
  std::atomic<std::uint64_t> since_cpu_ns;
  char name[16];
  // Not zero for the calls of a signal handler that found the thread's own tree in use. They are not timed.
  std::uint8_t interrupts_hook;
};

struct CodeSpan {
  std::atomic<std::uint64_t> start;
  std::atomic<std::uint64_t> end;
};

// The payload of RequestKind::calls.
struct CallRequest {
  enum Kind : std::uint64_t { learn_code, make_room } kind;
  std::uint64_t address;
};

// What every process has, whether or not it has mapped a CallState.
struct CallControl {
  // Zero while nothing counts. A thread that sees it change retires its tree and starts another.
  std::atomic<std::uint32_t> mode;
  std::atomic<std::uint64_t> latest_start_ticks;  // of any window

  alignas(64) std::atomic<std::uint32_t> is_instrumented;
  std::atomic<std::uint32_t> lacks_memory;  // the CallState could not be mapped
  std::atomic<std::uint64_t> missed_calls;
};

struct CallState {
  static constexpr std::uint32_t wall_bit = 1;
  static constexpr std::uint32_t cpu_bit = 2;
  static constexpr std::uint32_t cycle_bit = 4;  // ticks are the CPU's counter, not nanoseconds
  static constexpr std::uint32_t epoch_step = 8;

  static constexpr std::uint32_t thread_capacity = 4096;
  static constexpr std::uint32_t chunk_size = 64;
  static constexpr std::uint32_t chunk_capacity = 2 * thread_capacity;
  static constexpr std::uint32_t node_capacity = chunk_size * chunk_capacity;
  static constexpr std::uint32_t code_capacity = 1024;
  // Calls below this depth all become callees of the path that reaches it.
  static constexpr std::uint32_t deepest_path = 2048;

  std::atomic<std::uint32_t> threads_used;  // no later entry has ever been taken
  std::atomic<std::uint32_t> chunk_cursor;  // where the search for a free chunk goes on

  // The code that the recorder could name even if the process died now. Only the recorder writes it.
  std::atomic<std::uint32_t> code_count;
  CodeSpan code[code_capacity];

  ThreadCalls threads[thread_capacity];
  // A tree's nodes fill its chunks in order, a caller before its callees. The first is the odd chunk that
  // goes with its entry, so that waiting threads cannot starve it. The even ones but zero are for all trees.
  std::atomic<std::uint8_t> chunk_is_taken[chunk_capacity];
  std::uint32_t next_chunk[chunk_capacity];
  CallNode nodes[node_capacity];

  CallNodeId root_of(const ThreadCalls& tree) const {
    return (2 * static_cast<std::uint32_t>(&tree - threads) + 1) * chunk_size;
  }
};

}  // namespace caseprof::wire
