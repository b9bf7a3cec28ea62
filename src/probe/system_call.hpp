#pragma once

#include <fcntl.h>
#include <sys/syscall.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <type_traits>

#include "arch/arch.hpp"

namespace caseprof::probe {

// Those that a seccomp filter of the program's does not allow.
inline constinit std::atomic<bool> forbidden_calls[arch::system_call_count]{};
// A filter for all threads must not overtake them.
inline constinit std::atomic<int> calls_under_way{0};

template <typename Argument>
long as_word(Argument argument) {
  if constexpr (std::is_null_pointer_v<Argument>) {
    return 0;
  } else if constexpr (std::is_pointer_v<Argument>) {
    return reinterpret_cast<long>(argument);
  } else {
    return static_cast<long>(argument);
  }
}

template <typename... Arguments>
long unguarded_system_call(long number, Arguments... arguments) {
  const long words[6] = {as_word(arguments)...};
  return arch::system_call(number, words);
}

// Returns the result, or the negated error. Unlike libc's wrappers it leaves errno alone, is no cancellation
// point, and is not seen by sanitizers or by a program's mocks. A forbidden call is not made, and fails.
template <typename... Arguments>
long system_call(long number, Arguments... arguments) {
  const bool returns = number != SYS_execve;
  if (returns) ++calls_under_way;
  const long result = forbidden_calls[number].load() ? -EPERM : unguarded_system_call(number, arguments...);
  if (returns) --calls_under_way;
  return result;
}

}  // namespace caseprof::probe
