#include "probe/python/allocators.hpp"

#include <iterator>

#include "probe/heap_forwarding.hpp"
#include "probe/late_hooks.hpp"
#include "probe/python/api.hpp"

namespace caseprof::probe::python {
namespace {

// Like that operator, these leave a large block to malloc.
constexpr Hooked pool_function = Hooked::new_object;

// A hook is never taken out, since another may lie over it, as tracemalloc's does.
constinit Allocator hooked_allocators[16]{};
constinit std::size_t hooked_allocator_count = 0;

template <typename Allocate>
[[gnu::always_inline]] inline void* observed(std::size_t size, Allocate allocate) {
  const Course course = course_of_allocation<pool_function>(size);
  if (course == Course::forward) return allocate();
  if (course == Course::pass_over) return covered(size, allocate);
  hook_loaded_objects();
  return allocate_and_report<pool_function>(size, allocate);
}

void* allocate_object(void* context, std::size_t size) {
  const Allocator& next = *static_cast<Allocator*>(context);
  return observed(size, [&] { return next.allocate(next.context, size); });
}

void* allocate_zeroed_object(void* context, std::size_t count, std::size_t size) {
  const Allocator& next = *static_cast<Allocator*>(context);
  return observed(count * size, [&] { return next.allocate_zeroed(next.context, count, size); });
}

void* resize_object(void* context, void* block, std::size_t size) {
  const Allocator& next = *static_cast<Allocator*>(context);
  wire::Channel* linked = channel_watching(block);
  if (linked != nullptr) report_release(*linked, block, wire::Release::resizing);
  const void* outer = std::exchange(heap_thread.being_released, block);
  void* resized = observed(size, [&] { return next.resize(next.context, block, size); });
  heap_thread.being_released = outer;
  if (linked != nullptr && resized == nullptr) report_release(*linked, block, wire::Release::resize_failed);
  return resized;
}

void release_object(void* context, void* block) {
  const Allocator& next = *static_cast<Allocator*>(context);
  wire::Channel* linked = channel_watching(block);
  if (linked == nullptr) return next.release(next.context, block);
  report_release(*linked, block, wire::Release::freed);
  const void* outer = std::exchange(heap_thread.being_released, block);
  next.release(next.context, block);
  heap_thread.being_released = outer;
}

}  // namespace

void hook_allocators() {
  constexpr int memory_domain = 1;
  constexpr int object_domain = 2;
  for (const int domain : {memory_domain, object_domain}) {
    Allocator current{};
    PyMem_GetAllocator(domain, &current);
    if (current.allocate == allocate_object || hooked_allocator_count == std::size(hooked_allocators))
      continue;
    Allocator& next = hooked_allocators[hooked_allocator_count++] = current;
    Allocator hooks{&next, allocate_object, allocate_zeroed_object, resize_object, release_object};
    PyMem_SetAllocator(domain, &hooks);
  }
}

}  // namespace caseprof::probe::python
