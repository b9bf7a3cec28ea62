// A fixed amount of timed work in each iteration, after four times as much with the clock paused.

#include <benchmark/benchmark.h>

#include <cstdint>

namespace {

[[gnu::always_inline]] inline void work(std::int64_t steps) {
  std::uint64_t value = 3;
  for (std::int64_t step = 0; step < steps; ++step) asm volatile("imul %0, %0" : "+r"(value));
}

}  // namespace

extern "C" [[gnu::noinline]] void paused_work(std::int64_t steps) { work(4 * steps); }
extern "C" [[gnu::noinline]] void timed_work(std::int64_t steps) { work(steps); }

static void steps(benchmark::State& state) {
  for ([[maybe_unused]] auto turn : state) {
    state.PauseTiming();
    paused_work(state.range(0));
    state.ResumeTiming();
    timed_work(state.range(0));
  }
}
BENCHMARK(steps)->Arg(20'000)->Arg(500'000)->MinTime(0.2);

BENCHMARK_MAIN();
