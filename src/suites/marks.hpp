#pragma once

#include <array>
#include <string_view>

namespace caseprof::suites {

// The functions by which a framework's timed loop is found in an unmodified program. Symbols are mangled.
struct LoopSymbols {
  std::string_view title;                 // of the framework
  std::array<std::string_view, 4> calls;  // that start, finish, pause and resume it
  std::string_view library;               // part of the name of the shared library that may hold them
  std::string_view main_library;          // likewise, of the one with its stock `main`
  std::string_view reentry;               // executes the program again, to turn address randomization off
};

}  // namespace caseprof::suites
