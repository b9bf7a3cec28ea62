#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace caseprof::suites {

// The functions by which a framework's timed loop is found in an unmodified program. Symbols are mangled,
// and a * in one stands for any text.
struct LoopSymbols {
  std::string_view title;  // of the framework
  std::array<std::string_view, 4>
      calls;                      // that start, finish, pause and resume it; the last two may be empty
  std::string_view library;       // part of the name of the shared library that may hold them
  std::string_view main_library;  // likewise, of the one with its stock `main`
  std::string_view reentry;       // executes the program again, to turn address randomization off
};

// What of a case's process its count is of. The marked ones have wrappers in their framework's counted/.
enum class CountedPart : std::uint8_t { process, test, marked_test, timed_loop, single_iteration };

}  // namespace caseprof::suites
