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

}  // namespace
