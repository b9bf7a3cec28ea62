#include <caseprof/benchmark.hpp>

#include "spin.h"

extern "C" FRAME void before() { SPIN_MS(5); }
extern "C" FRAME void inside() { SPIN_MS(1); }
extern "C" FRAME void after() { SPIN_MS(5); }

static void calibrated(benchmark::State& state) {
  before();
  for (auto _ : caseprof::BenchmarkLoop("calibrated", state)) inside();
  after();
}
BENCHMARK(calibrated)->MinTime(0.05);

static void threaded(benchmark::State& state) {
  for (auto _ : caseprof::BenchmarkLoop("threaded", state)) inside();
}
BENCHMARK(threaded)->Threads(2)->Iterations(20);

static void broken(benchmark::State& state) {
  const caseprof::BenchmarkLoop loop("broken", state);
  while (state.KeepRunning()) state.SkipWithError("no input");
}
BENCHMARK(broken);
