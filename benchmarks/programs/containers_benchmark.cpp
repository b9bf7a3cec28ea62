#include <benchmark/benchmark.h>

#include "containers.hpp"

namespace {

void FillMap(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(fill_map());
}
BENCHMARK(FillMap)->Iterations(container_rounds);

}  // namespace

BENCHMARK_MAIN();
