#include <benchmark/benchmark.h>

#include "one_process.hpp"

extern "C" FRAME void untimed() { SPIN_MS(20); }

namespace {

void once(benchmark::State& state, void (*body)()) {
  untimed();
  for (auto _ : state) body();
}

#define ONE(name) BENCHMARK_CAPTURE(once, name, ::name)->Iterations(1);
ONE_PROCESS_TESTS(ONE)

// Their rows differ in length, so that the report's buffer fills at the end of one or another.
const bool are_many_registered = [] {
  const auto idle = [](benchmark::State& state) {
    for (auto _ : state) benchmark::ClobberMemory();
  };
  for (int number = 0; number < 200; ++number) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the framework keeps it
    benchmark::RegisterBenchmark(("rows" + std::string(number, '_')).c_str(), idle)->Iterations(10);
  }
  return true;
}();

}  // namespace
