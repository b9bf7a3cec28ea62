#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "wire/heap.hpp"

// The functions that the program would have called without the probe's hooks.
namespace caseprof::probe {

enum class Hooked : std::uint8_t {
  malloc,
  free,
  calloc,
  realloc,
  reallocarray,
  posix_memalign,
  aligned_alloc,
  memalign,
  valloc,
  pvalloc,
  dlclose,
  pthread_create,
  thrd_create,
  new_object,
  new_array,
  new_object_nothrow,
  new_array_nothrow,
  new_object_aligned,
  new_array_aligned,
  new_object_aligned_nothrow,
  new_array_aligned_nothrow,
  delete_object,
  delete_array,
  delete_object_sized,
  delete_array_sized,
  delete_object_nothrow,
  delete_array_nothrow,
  delete_object_aligned,
  delete_array_aligned,
  delete_object_sized_aligned,
  delete_array_sized_aligned,
  delete_object_aligned_nothrow,
  delete_array_aligned_nothrow,
  count,
};

inline constexpr auto hooked_count = static_cast<std::size_t>(Hooked::count);

const char* name_of(Hooked function);

// Null until they are looked up. Operators may stay null in a program that started without a C++ runtime.
extern std::atomic<void*> next_functions[hooked_count];  // NOLINT(bugprone-dynamic-static-initializers)
// Valid once they have been looked up.
extern std::atomic<wire::HeapSight> heap_sight;  // NOLINT(bugprone-dynamic-static-initializers)

// Whether `new` and `new[]` would do nothing but call this library's malloc, for as long as that succeeds.
inline constinit std::atomic<bool> is_new_only_malloc{false};

template <typename Result, typename... Arguments>
auto next_function(Hooked function) {
  return reinterpret_cast<Result (*)(Arguments...)>(
      next_functions[static_cast<std::size_t>(function)].load(std::memory_order_acquire));
}

// Looks them up if need be. False only in the calls that the lookup itself makes.
bool find_next_functions();

// Whether any library has been added since that lookup, and is still there.
bool has_opened_libraries();

// For a C program: if the first C++ code that it has loaded brings its own operators, which these hooks hide,
// makes them the next ones.
void find_plugin_operators();

// For an operator that has no next one: that of a C++ runtime which was loaded later, or null.
void* find_late_operator(Hooked function);

}  // namespace caseprof::probe
