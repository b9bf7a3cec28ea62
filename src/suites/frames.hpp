#pragma once

#include <array>
#include <span>
#include <string_view>

namespace caseprof::suites {

// How a framework shows in a stack.
struct FrameworkFrames {
  std::string_view scope;        // of its functions, with the last "::"
  std::string_view library;      // the start of its shared libraries' names
  std::string_view runner;       // the function in which it takes over from `main`
  std::string_view body_suffix;  // the end that the name of every case's function has
};

inline std::span<const FrameworkFrames> framework_frames() {
  static constexpr std::array<FrameworkFrames, 5> all{{
      {"testing::", "libgtest", "testing::UnitTest::Run", "_Test::TestBody"},
      {"", "libgmock", "RUN_ALL_TESTS"},
      {"benchmark::", "libbenchmark", "benchmark::RunSpecifiedBenchmarks"},
      {"Catch::", "libCatch2", "Catch::Session::run"},
      {"doctest::", "", "doctest::Context::run"},
  }};
  return all;
}

}  // namespace caseprof::suites
