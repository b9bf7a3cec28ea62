#include <benchmark/benchmark.h>

#include "work.h"

namespace {

void slower(benchmark::State& state) {
  while (state.KeepRunning()) slower_work();
}
BENCHMARK(slower);

void allocates(benchmark::State& state) {
  while (state.KeepRunning()) allocate_blocks();
}
// Enough that marking the loop stays well under 5% of it, also on a busy machine.
BENCHMARK(allocates)->Iterations(400);

void works_and_allocates(benchmark::State& state) {
  while (state.KeepRunning()) {
    steady();
    allocate_blocks();
  }
}
BENCHMARK(works_and_allocates);

}  // namespace
