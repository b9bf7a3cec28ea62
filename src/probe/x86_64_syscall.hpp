#pragma once

#include <sys/syscall.h>

#include <type_traits>

namespace caseprof::probe {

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

// Returns the result, or the negated error. Unlike libc's wrappers it leaves errno alone, is no cancellation
// point, and is not seen by sanitizers or by a program's mocks.
template <typename... Arguments>
long system_call(long number, Arguments... arguments) {
  const long words[6] = {as_word(arguments)...};
  register long fourth asm("r10") = words[3];
  register long fifth asm("r8") = words[4];
  register long sixth asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

}  // namespace caseprof::probe
