#pragma once

// What every allocation hook does around the function that it stands in for. Hooks nest, as when new[] calls
// new and that calls malloc; the outermost one reports.

#include <cstddef>
#include <cstdint>
#include <utility>

#include "arch/arch.hpp"
#include "probe/heap_events.hpp"
#include "probe/link.hpp"
#include "probe/next_functions.hpp"

namespace caseprof::probe {

struct HeapThread {
  HeapSampler sampler;
  // The size of the allocation under way, if an outer hook has dealt with it. The first C function below
  // resets it, so an exception, which is itself allocated, never leaves it set.
  std::size_t covered_size = SIZE_MAX;
  const void* last_reported = nullptr;
  const void* being_released = nullptr;
};
inline constinit thread_local HeapThread heap_thread;

// Whether the function leaves the work to another hooked one, as a rule.
constexpr bool delegates(Hooked function) {
  return function == Hooked::reallocarray || function >= Hooked::new_object;
}

// A smaller allocation is not the outer hook's, but a new_handler's or an exception's.
template <Hooked function>
[[gnu::always_inline]] inline bool is_covered(std::size_t size) {
  const std::size_t outer_size = heap_thread.covered_size;
  if (outer_size == SIZE_MAX) return false;
  if (!delegates(function)) heap_thread.covered_size = SIZE_MAX;
  return size >= outer_size;
}

enum class Course : std::uint8_t { forward, pass_over, consider };

template <Hooked function>
[[gnu::always_inline]] inline Course course_of_allocation(std::size_t size) {
  const wire::Channel* linked = link_state.channel.load(std::memory_order_acquire);
  if (linked == nullptr) {
    const bool may_link = link_state.phase.load(std::memory_order_relaxed) >= LinkPhase::untried;
    return may_link ? Course::consider : Course::forward;
  }
  const std::uint32_t mode = linked->heap.mode.load(std::memory_order_relaxed);
  if (mode == 0) return Course::forward;
  if (is_covered<function>(size)) return Course::forward;
  return heap_thread.sampler.passes_over(mode, size) ? Course::pass_over : Course::consider;
}

inline bool sees_allocations() {
  const wire::HeapSight sight = heap_sight.load(std::memory_order_relaxed);
  return sight == wire::HeapSight::whole || sight == wire::HeapSight::own_operator_new;
}

// Null unless allocations are being recorded.
inline wire::Channel* recording_channel() {
  if (!find_next_functions() || !sees_allocations()) return nullptr;
  wire::Channel* linked = channel();
  return linked != nullptr && linked->heap.mode.load(std::memory_order_relaxed) != 0 ? linked : nullptr;
}

// Null unless the recorder may want to hear of the block's release.
[[gnu::always_inline]] inline wire::Channel* channel_watching(const void* block) {
  wire::Channel* linked = link_state.channel.load(std::memory_order_acquire);
  const std::uint32_t mode = linked != nullptr ? linked->heap.mode.load(std::memory_order_relaxed) : 0;
  if (mode == 0) return nullptr;
  const bool is_watched = (mode & wire::HeapState::every_release_bit) != 0
                              ? sees_allocations()
                              : linked->heap.watched.may_hold(reinterpret_cast<std::uintptr_t>(block)) &&
                                    !reported_releases.has(block);
  return is_watched && block != nullptr && block != heap_thread.being_released ? linked : nullptr;
}

template <typename Allocate>
[[gnu::always_inline]] inline void* covered(std::size_t size, Allocate allocate) {
  heap_thread.covered_size = size;
  void* block = allocate();
  heap_thread.covered_size = SIZE_MAX;
  return block;
}

// For Course::consider.
template <Hooked function, typename Allocate>
[[gnu::always_inline]] inline void* allocate_and_report(std::size_t size, Allocate allocate) {
  wire::Channel* linked = recording_channel();
  if (linked == nullptr || is_covered<function>(size)) return allocate();
  const auto interval = heap_thread.sampler.choose(linked->heap.mode.load(std::memory_order_relaxed), size);
  heap_thread.last_reported = nullptr;
  void* block = covered(size, allocate);
  // After a new_handler has made room, the second attempt reports itself.
  if (interval && block != nullptr && block != heap_thread.last_reported) {
    wire::Registers registers;
    arch::read_registers(registers);
    report_allocation(*linked, block, size, *interval, registers);
    heap_thread.last_reported = block;
  }
  return block;
}

// `Missing::allocate` and `Missing::release` stand in where there is no next function.
template <Hooked function, typename Missing, typename... Arguments>
[[gnu::noinline]] void* consider_allocation(std::size_t size, Arguments... arguments) {
  if constexpr (function >= Hooked::new_object) find_plugin_operators();
  return allocate_and_report<function>(size, [=] {
    const auto next = next_function<void*, Arguments...>(function);
    return next != nullptr ? next(arguments...) : Missing::allocate(function, arguments...);
  });
}

// While nothing is recorded this ends in a tail call, so allocators that look at their caller see the real
// one.
template <Hooked function, typename Missing, typename... Arguments>
[[gnu::always_inline]] inline void* forward_allocation(std::size_t size, Arguments... arguments) {
  if (const auto next = next_function<void*, Arguments...>(function)) [[likely]] {
    const Course course = course_of_allocation<function>(size);
    if (course == Course::forward || (course == Course::pass_over && function == Hooked::malloc))
      return next(arguments...);
    if constexpr (function == Hooked::new_object || function == Hooked::new_array) {
      const bool may_skip =
          course == Course::pass_over && size != 0 && is_new_only_malloc.load(std::memory_order_relaxed);
      if (void* block = may_skip ? next_function<void*, std::size_t>(Hooked::malloc)(size) : nullptr)
        return block;
    }
    if (course == Course::pass_over) return covered(size, [=] { return next(arguments...); });
  }
  return consider_allocation<function, Missing>(size, arguments...);
}

template <Hooked function, typename Missing, typename... Arguments>
[[gnu::noinline]] void consider_release(void* block, Arguments... arguments) {
  find_next_functions();
  if constexpr (function >= Hooked::new_object) find_plugin_operators();
  const auto release = [=] {
    const auto next = next_function<void, void*, Arguments...>(function);
    next != nullptr ? next(block, arguments...) : Missing::release(block);
  };
  wire::Channel* linked = channel_watching(block);
  if (linked == nullptr) return release();
  report_release(*linked, block, wire::Release::freed);
  const void* outer = std::exchange(heap_thread.being_released, block);
  release();
  heap_thread.being_released = outer;
}

template <Hooked function, typename Missing, typename... Arguments>
[[gnu::always_inline]] inline void forward_release(void* block, Arguments... arguments) {
  const auto next = next_function<void, void*, Arguments...>(function);
  if (next != nullptr && channel_watching(block) == nullptr) [[likely]]
    return next(block, arguments...);
  consider_release<function, Missing>(block, arguments...);
}

}  // namespace caseprof::probe
