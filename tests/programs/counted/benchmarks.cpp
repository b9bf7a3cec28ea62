#include <benchmark/benchmark.h>

#include "work.h"

namespace {

void plain(benchmark::State& state) {
  heavy();
  for ([[maybe_unused]] auto each : state) light();
  heavy();
}
BENCHMARK(plain);
BENCHMARK(plain)->Iterations(7);
BENCHMARK(plain)->Threads(2);

void pauses(benchmark::State& state) {
  while (state.KeepRunning()) {
    state.PauseTiming();
    heavy();
    state.ResumeTiming();
    light();
  }
}
BENCHMARK(pauses);

void batches(benchmark::State& state) {
  constexpr int batch = 7;
  while (state.KeepRunningBatch(batch)) {
    for (int each = 0; each < batch; ++each) light();
  }
}
BENCHMARK(batches);

void grows(benchmark::State& state) {
  while (state.KeepRunning()) {
    fixed_work();
    planted();
  }
}
BENCHMARK(grows);

void request(benchmark::State& state) {
  while (state.KeepRunning()) handle_request();
}
BENCHMARK(request);

}  // namespace
