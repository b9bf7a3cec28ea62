#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace caseprof {

// Profiling failed under the `strict` option, or a value cannot be read back.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The program calls the API in a wrong order, such as `stop` with nothing running.
class UsageError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

namespace detail {

template <class Exception>
[[noreturn]] void fail_with(const char* message) {
#ifdef __cpp_exceptions
  throw Exception(message);
#else
  std::fprintf(stderr, "%s\n", message);
  std::abort();
#endif
}

}  // namespace detail
}  // namespace caseprof
