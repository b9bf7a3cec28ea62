#include <malloc.h>

#include <cstdlib>
#include <new>
#include <type_traits>

#include "probe/heap_forwarding.hpp"

// Null unless the program has them, as one with a statically linked C++ runtime does.
[[gnu::weak, gnu::visibility("default")]] std::new_handler current_new_handler() asm(
    "_ZSt15get_new_handlerv");
[[gnu::weak, gnu::visibility("default")]] void throw_bad_alloc() asm("_ZSt17__throw_bad_allocv");

namespace caseprof::probe {
namespace {

// A reference to std::nothrow, as it is passed.
using NoThrow = const std::nothrow_t*;

// For C++ code that a C program loads: its calls reach these hooks, while its runtime is out of dlsym's
// sight. Also for a program that takes its operators from this library and the rest of its runtime from an
// archive.
struct WithoutRuntime {
  static void* try_allocating(std::size_t size, NoThrow /*tag*/ = nullptr) { return std::malloc(size); }
  static void* try_allocating(std::size_t size, std::align_val_t alignment, NoThrow /*tag*/ = nullptr) {
    return ::memalign(static_cast<std::size_t>(alignment), size);
  }

  template <typename... Arguments>
  static void* allocate(Hooked function, Arguments... arguments) {
    if (void* block = try_allocating(arguments...)) return block;
    // Only a runtime can call the new_handler and throw.
    if (void* late = find_late_operator(function))
      return reinterpret_cast<void* (*)(Arguments...)>(late)(arguments...);
    // A handler may throw, which nothing here could catch.
    if ((std::is_same_v<Arguments, NoThrow> || ...)) return nullptr;
    while (const auto handler = current_new_handler != nullptr ? current_new_handler() : nullptr) {
      handler();
      if (void* block = try_allocating(arguments...)) return block;
    }
    if (throw_bad_alloc != nullptr) throw_bad_alloc();
    std::abort();
  }

  static void release(void* block) { std::free(block); }
};

template <Hooked function, typename... Arguments>
[[gnu::always_inline]] inline void* forward_new(std::size_t size, Arguments... arguments) {
  return forward_allocation<function, WithoutRuntime>(size, size, arguments...);
}

template <Hooked function, typename... Arguments>
[[gnu::always_inline]] inline void forward_delete(void* block, Arguments... arguments) {
  forward_release<function, WithoutRuntime>(block, arguments...);
}

}  // namespace
}  // namespace caseprof::probe

using caseprof::probe::forward_delete;
using caseprof::probe::forward_new;
using caseprof::probe::Hooked;

#pragma GCC visibility push(default)

void* operator new(std::size_t size) { return forward_new<Hooked::new_object>(size); }

void* operator new[](std::size_t size) { return forward_new<Hooked::new_array>(size); }

void* operator new(std::size_t size, const std::nothrow_t& tag) noexcept {
  return forward_new<Hooked::new_object_nothrow>(size, &tag);
}

void* operator new[](std::size_t size, const std::nothrow_t& tag) noexcept {
  return forward_new<Hooked::new_array_nothrow>(size, &tag);
}

void* operator new(std::size_t size, std::align_val_t alignment) {
  return forward_new<Hooked::new_object_aligned>(size, alignment);
}

void* operator new[](std::size_t size, std::align_val_t alignment) {
  return forward_new<Hooked::new_array_aligned>(size, alignment);
}

void* operator new(std::size_t size, std::align_val_t alignment, const std::nothrow_t& tag) noexcept {
  return forward_new<Hooked::new_object_aligned_nothrow>(size, alignment, &tag);
}

void* operator new[](std::size_t size, std::align_val_t alignment, const std::nothrow_t& tag) noexcept {
  return forward_new<Hooked::new_array_aligned_nothrow>(size, alignment, &tag);
}

void operator delete(void* block) noexcept { forward_delete<Hooked::delete_object>(block); }

void operator delete[](void* block) noexcept { forward_delete<Hooked::delete_array>(block); }

void operator delete(void* block, std::size_t size) noexcept {
  forward_delete<Hooked::delete_object_sized>(block, size);
}

void operator delete[](void* block, std::size_t size) noexcept {
  forward_delete<Hooked::delete_array_sized>(block, size);
}

void operator delete(void* block, const std::nothrow_t& tag) noexcept {
  forward_delete<Hooked::delete_object_nothrow>(block, &tag);
}

void operator delete[](void* block, const std::nothrow_t& tag) noexcept {
  forward_delete<Hooked::delete_array_nothrow>(block, &tag);
}

void operator delete(void* block, std::align_val_t alignment) noexcept {
  forward_delete<Hooked::delete_object_aligned>(block, alignment);
}

void operator delete[](void* block, std::align_val_t alignment) noexcept {
  forward_delete<Hooked::delete_array_aligned>(block, alignment);
}

void operator delete(void* block, std::size_t size, std::align_val_t alignment) noexcept {
  forward_delete<Hooked::delete_object_sized_aligned>(block, size, alignment);
}

void operator delete[](void* block, std::size_t size, std::align_val_t alignment) noexcept {
  forward_delete<Hooked::delete_array_sized_aligned>(block, size, alignment);
}

void operator delete(void* block, std::align_val_t alignment, const std::nothrow_t& tag) noexcept {
  forward_delete<Hooked::delete_object_aligned_nothrow>(block, alignment, &tag);
}

void operator delete[](void* block, std::align_val_t alignment, const std::nothrow_t& tag) noexcept {
  forward_delete<Hooked::delete_array_aligned_nothrow>(block, alignment, &tag);
}

#pragma GCC visibility pop
