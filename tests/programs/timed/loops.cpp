// Benchmarks whose time inside and outside the timed loop is known.

#include <benchmark/benchmark.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <thread>

#include "spin.h"

extern "C" {
FRAME void set_up() { SPIN_MS(30); }
FRAME void while_paused() { SPIN_MS(16); }
FRAME void large_part() { SPIN_MS(3); }
FRAME void small_part() { SPIN_MS(1); }

FRAME void in_kernel() {
  static std::array<char, 1 << 16> bytes;
  for (const int64_t end = thread_cpu_us() + 4000; thread_cpu_us() < end;) {
    benchmark::DoNotOptimize(getrandom(bytes.data(), bytes.size(), 0));
  }
}

FRAME void allocate(std::size_t size) {
  void* block = std::malloc(size);
  benchmark::DoNotOptimize(block);
  std::free(block);
}
}

namespace {

constexpr int iterations = 50;

template <void (*timed)()>
void with_pauses(benchmark::State& state) {
  set_up();
  for ([[maybe_unused]] auto turn : state) {
    state.PauseTiming();
    while_paused();
    allocate(1000);
    state.ResumeTiming();
    timed();
  }
  set_up();
}

void both_parts() {
  large_part();
  small_part();
  allocate(24);
}

void in_worker() { std::thread(large_part).join(); }

void in_child() {
  if (::fork() == 0) {
    large_part();
    ::_exit(0);
  }
  ::wait(nullptr);
}

template <void (*timed)()>
void without_pauses(benchmark::State& state) {
  for ([[maybe_unused]] auto turn : state) {
    timed();
    state.SetIterationTime(0.001);
  }
}

// Its marks cost too much while the file "disturb" exists, which it then removes.
void sometimes_disturbed(benchmark::State& state) {
  const bool is_disturbed = ::unlink("disturb") == 0;
  for (int block = 0; block < iterations; ++block) allocate(1);
  for ([[maybe_unused]] auto turn : state) {
    for (int pause = 0; is_disturbed && pause < 1000; ++pause) {
      state.PauseTiming();
      state.ResumeTiming();
    }
    small_part();
    allocate(24);
  }
}

void pauses_often(benchmark::State& state) {
  for ([[maybe_unused]] auto turn : state) {
    state.PauseTiming();
    state.ResumeTiming();
  }
}

void shows_environment(benchmark::State& state) {
  for ([[maybe_unused]] auto turn : state) large_part();
  const char* preloaded = std::getenv("LD_PRELOAD");
  state.SetLabel(preloaded != nullptr ? preloaded : "unset");
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::RegisterBenchmark("paused", with_pauses<both_parts>)->Iterations(iterations);
  benchmark::RegisterBenchmark("threads", with_pauses<both_parts>)->Iterations(iterations / 2)->Threads(2);
  benchmark::RegisterBenchmark("kernel", with_pauses<in_kernel>)->Iterations(iterations);
  benchmark::RegisterBenchmark("worker", with_pauses<in_worker>)->Iterations(iterations);
  benchmark::RegisterBenchmark("often", pauses_often)->MinTime(0.2);
  benchmark::RegisterBenchmark("brief", pauses_often)->Iterations(iterations);
  benchmark::RegisterBenchmark("environment", shows_environment)->Iterations(iterations);
  const auto hand_off = [](const char* name) {
    return benchmark::RegisterBenchmark(name, without_pauses<in_worker>);
  };
  hand_off("off_plain")->Iterations(iterations);
  hand_off("off_real")->UseRealTime()->MinTime(0.15);
  hand_off("off_manual")->UseManualTime()->MinTime(0.04);
  hand_off("off_process")->MeasureProcessCPUTime()->Iterations(iterations / 2)->Threads(2);
  hand_off("off_pair")->Iterations(iterations / 2)->Threads(2);
  hand_off("off_repeated")->Iterations(iterations / 2)->Repetitions(2);
  hand_off("off_argument")->ArgName("threads")->Arg(4);
  benchmark::RegisterBenchmark("off_child", without_pauses<in_child>)->Iterations(iterations);
  benchmark::RegisterBenchmark("sometimes", sometimes_disturbed)->Iterations(iterations);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
