#include <malloc.h>

#include <cerrno>
#include <cstdlib>

#include "probe/heap_forwarding.hpp"

namespace caseprof::probe {
namespace {

// Only the lookup of the next functions can find them missing, and dlsym copes with a failed allocation.
struct DuringLookup {
  static void* allocate(Hooked /*function*/, auto... /*arguments*/) { return nullptr; }
  static void release(void* /*block*/) {}
};

template <Hooked function, typename... Sizes>
[[gnu::noinline]] void* resize_watched(wire::Channel& linked, std::size_t size, void* block, Sizes... sizes) {
  report_release(linked, block, wire::Release::resizing);
  const void* outer = std::exchange(heap_thread.being_released, block);
  void* resized = forward_allocation<function, DuringLookup>(size, block, sizes...);
  heap_thread.being_released = outer;
  // With a size of zero, null means that the block was freed.
  if (resized == nullptr && size != 0) report_release(linked, block, wire::Release::resize_failed);
  return resized;
}

template <Hooked function, typename... Sizes>
[[gnu::always_inline]] inline void* forward_resize(std::size_t size, void* block, Sizes... sizes) {
  if (wire::Channel* linked = channel_watching(block))
    return resize_watched<function>(*linked, size, block, sizes...);
  return forward_allocation<function, DuringLookup>(size, block, sizes...);
}

// An overflow gives a size that no allocator grants.
std::size_t array_size(std::size_t count, std::size_t size) {
  std::size_t product = 0;
  return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

int forward_posix_memalign(void** block, std::size_t alignment, std::size_t size) {
  const wire::Channel* linked = recording_channel();
  const auto next = next_function<int, void**, std::size_t, std::size_t>(Hooked::posix_memalign);
  if (next == nullptr) return ENOMEM;
  if (linked == nullptr) return next(block, alignment, size);
  int error = 0;
  allocate_and_report<Hooked::posix_memalign>(size, [&] {
    error = next(block, alignment, size);
    return error == 0 ? *block : nullptr;
  });
  return error;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones
#pragma GCC visibility push(default)
extern "C" {

void* malloc(std::size_t size) noexcept {
  return forward_allocation<Hooked::malloc, DuringLookup>(size, size);
}

void free(void* block) noexcept { forward_release<Hooked::free, DuringLookup>(block); }

void* calloc(std::size_t count, std::size_t size) noexcept {
  return forward_allocation<Hooked::calloc, DuringLookup>(array_size(count, size), count, size);
}

void* realloc(void* block, std::size_t size) noexcept {
  return forward_resize<Hooked::realloc>(size, block, size);
}

void* reallocarray(void* block, std::size_t count, std::size_t size) noexcept {
  return forward_resize<Hooked::reallocarray>(array_size(count, size), block, count, size);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  return forward_posix_memalign(block, alignment, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return forward_allocation<Hooked::aligned_alloc, DuringLookup>(size, alignment, size);
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return forward_allocation<Hooked::memalign, DuringLookup>(size, alignment, size);
}

void* valloc(std::size_t size) noexcept {
  return forward_allocation<Hooked::valloc, DuringLookup>(size, size);
}

void* pvalloc(std::size_t size) noexcept {
  return forward_allocation<Hooked::pvalloc, DuringLookup>(size, size);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace caseprof::probe
