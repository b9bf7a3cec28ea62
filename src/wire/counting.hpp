#pragma once

#include <cstddef>
#include <cstdint>

// Between caseprof and the hooks that it preloads into a program under Valgrind.
namespace caseprof::wire {

inline constexpr const char* count_server_variable = "CASEPROF_COUNT_SERVER";  // a socket, for shared runs
inline constexpr const char* count_dumps_variable = "CASEPROF_COUNT_DUMPS";    // where Callgrind writes
inline constexpr const char* count_iterations_variable = "CASEPROF_COUNT_ITERATIONS";

// Besides a number of iterations for the counted loop.
inline constexpr std::int64_t iterations_by_size = 0;
inline constexpr std::int64_t iterations_of_author = -1;

// The start of the reason for a dump of a marked stretch. The iterations in it follow, and those that
// each thread was asked for.
inline constexpr const char* stretch_trigger = "caseprof stretch ";

// Followed by `size` bytes: the output file and the arguments, each with its NUL. A wait status answers it.
struct CountJob {
  static constexpr std::size_t largest = std::size_t{1} << 20;
  static constexpr std::size_t most_arguments = 4096;

  std::int64_t iterations;
  std::uint64_t size;
};

}  // namespace caseprof::wire
