// The hooks of -finstrument-functions. They follow each thread's stack even while nothing counts, so that a
// section knows the functions that it begins in.

#include "probe/calls/call_hooks.hpp"

#include <pthread.h>

#include <cerrno>
#include <csignal>

#include "probe/calls/shadow_stack.hpp"
#include "probe/calls/tree_writer.hpp"
#include "probe/system_call.hpp"

namespace caseprof::probe {
namespace {

// A thread's calls go to its first lane. A signal handler that interrupts a hook finds that lane half
// changed, and takes the next.
struct Lane {
  std::atomic<std::uintptr_t> held_at;  // the stack pointer of the hook that is using it, or zero
  ShadowStack stack;
  TreeWriter writer;
};
constinit thread_local Lane lanes[3]{};

constinit std::atomic<bool> any_hook_has_run{false};

class LaneHold {
 public:
  LaneHold(Lane& lane, std::uintptr_t stack_pointer) : lane_(lane) {
    lane.held_at.store(stack_pointer, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  LaneHold(const LaneHold&) = delete;
  LaneHold& operator=(const LaneHold&) = delete;
  ~LaneHold() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    lane_.held_at.store(0, std::memory_order_relaxed);
  }

 private:
  Lane& lane_;
};

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

void release_lanes(void* /*value*/) {
  for (Lane& lane : lanes) {
    const LaneHold hold(lane, address_of(__builtin_dwarf_cfa()));
    lane.writer.restart(nullptr, 0, {}, false);
    lane.stack.release();
  }
}

// The key is made on first use, so that a program without hooks keeps all of its keys.
[[gnu::noinline]] void release_lanes_with_thread() {
  static constinit std::atomic<pthread_key_t> key_plus_one{0};
  any_hook_has_run.store(true);
  const int saved_errno = errno;
  if (pthread_key_t key = 0, none = 0; key_plus_one.load() == 0 &&
                                       ::pthread_key_create(&key, release_lanes) == 0 &&
                                       !key_plus_one.compare_exchange_strong(none, key + 1)) {
    ::pthread_key_delete(key);
  }
  if (key_plus_one.load() != 0) ::pthread_setspecific(key_plus_one.load() - 1, &lanes[0]);
  errno = saved_errno;
}

// Null if handlers are nested too deeply.
[[gnu::noinline]] Lane* find_free_lane(std::uintptr_t stack_pointer) {
  stack_t signal_stack{};
  system_call(SYS_sigaltstack, nullptr, &signal_stack);
  const auto is_on_signal_stack = [&](std::uintptr_t address) {
    return address - address_of(signal_stack.ss_sp) < signal_stack.ss_size;
  };
  // The kernel puts more than this between the code that it interrupts and the handler.
  constexpr std::uintptr_t smallest_signal_frame = 512;
  for (Lane& lane : lanes) {
    const std::uintptr_t held_at = lane.held_at.load(std::memory_order_relaxed);
    if (held_at == 0) return &lane;
    const bool interrupts_holder = is_on_signal_stack(stack_pointer) == is_on_signal_stack(held_at)
                                       ? stack_pointer + smallest_signal_frame < held_at
                                       : is_on_signal_stack(stack_pointer);
    if (interrupts_holder) continue;
    // A handler has jumped out of the hook that held it.
    const LaneHold hold(lane, stack_pointer);
    lane.writer.abandon();
    return &lane;
  }
  return nullptr;
}

[[gnu::always_inline]] inline Lane* free_lane(std::uintptr_t stack_pointer) {
  return lanes[0].held_at.load(std::memory_order_relaxed) == 0 ? &lanes[0] : find_free_lane(stack_pointer);
}

// Does what the recorder now wants. Returns whether the lane has a tree.
[[gnu::always_inline]] inline bool follow_mode(Lane& lane) {
  wire::Channel* linked = channel();
  if (const std::uint64_t mode = TreeWriter::wanted_mode(linked); mode != lane.writer.mode()) [[unlikely]]
    lane.writer.restart(linked, mode, lane.stack.frames(), &lane != &lanes[0]);
  return lane.writer.has_tree();
}

void set_call_time_running(bool is_running) {
  if (!any_hook_has_run.load()) return;
  if (wire::Channel* linked = channel()) linked->calls.is_instrumented.store(1);
  Lane& lane = lanes[0];
  if (lane.held_at.load() != 0 || !lane.stack.has_memory()) return;
  const LaneHold hold(lane, address_of(__builtin_dwarf_cfa()));
  if (!follow_mode(lane)) return;
  if (is_running) {
    lane.writer.skip_time();
    lane.writer.run(lane.stack.frames());
  } else {
    lane.writer.charge_time();
    lane.writer.run({});
  }
}

// The program may have called exit deep in its functions.
[[gnu::destructor]] void charge_last_call_time() { set_call_time_running(false); }

}  // namespace

CallTimePause::CallTimePause() { set_call_time_running(false); }
CallTimePause::~CallTimePause() { set_call_time_running(true); }

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the compiler's name
extern "C" [[gnu::visibility("default")]] void __cyg_profile_func_enter(void* function,
                                                                        void* return_address) {
  if (has_stood_down.load(std::memory_order_relaxed)) [[unlikely]]
    return;
  const HookCall call{address_of(function), address_of(return_address),
                      address_of(__builtin_return_address(0)), address_of(__builtin_dwarf_cfa())};
  Lane* const lane = free_lane(call.stack_pointer);
  if (lane == nullptr) [[unlikely]] {
    if (wire::Channel* linked = channel(); TreeWriter::wanted_mode(linked) != 0) ++linked->calls.missed_calls;
    return;
  }
  const LaneHold hold(*lane, call.stack_pointer);
  if (!lane->stack.has_memory()) [[unlikely]]
    release_lanes_with_thread();
  if (follow_mode(*lane)) lane->writer.charge_time();
  const bool has_frame = lane->stack.enter(call);
  if (lane->writer.mode() == 0) return;
  if (has_frame) {
    lane->writer.count(lane->stack.frames());
  } else {
    lane->writer.miss_call();
  }
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the compiler's name
extern "C" [[gnu::visibility("default")]] void __cyg_profile_func_exit(void* function, void* return_address) {
  if (has_stood_down.load(std::memory_order_relaxed)) [[unlikely]]
    return;
  const HookCall call{address_of(function), address_of(return_address),
                      address_of(__builtin_return_address(0)), address_of(__builtin_dwarf_cfa())};
  Lane* const lane = free_lane(call.stack_pointer);
  if (lane == nullptr || !lane->stack.has_memory()) [[unlikely]]
    return;
  const LaneHold hold(*lane, call.stack_pointer);
  if (follow_mode(*lane)) lane->writer.charge_time();
  lane->stack.leave(call);
  if (lane->writer.has_tree()) lane->writer.run(lane->stack.frames());
}

}  // namespace caseprof::probe
