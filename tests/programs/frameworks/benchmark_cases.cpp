// Benchmarks that report known times and counters, and some that go wrong.

#include <benchmark/benchmark.h>

#include <csignal>
#include <limits>

#include "scripted.hpp"

namespace {

void plain(benchmark::State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
}
BENCHMARK(plain);
BENCHMARK(plain)->Arg(1)->Arg(10);

void known(benchmark::State& state) {
  for (auto _ : state) state.SetIterationTime(0.25);
  state.SetLabel("größe \"NaN\"");
  state.counters["rows"] = 42;
}
BENCHMARK(known)->Name("known_ns")->UseManualTime()->Iterations(4);
BENCHMARK(known)->Name("known_us")->UseManualTime()->Iterations(4)->Unit(benchmark::kMicrosecond);
BENCHMARK(known)->Name("known_ms")->UseManualTime()->Iterations(4)->Unit(benchmark::kMillisecond);
BENCHMARK(known)->Name("known_s")->UseManualTime()->Iterations(4)->Unit(benchmark::kSecond);

void shadows(benchmark::State& state) {
  for (auto _ : state) state.SetIterationTime(0.25);
  for (const char* name : {"iterations", "cpu_time", "real_time", "name", "run_name", "threads", "time_unit",
                           "label", "error_message", "skip_message", "aggregate_name", "family_index"})
    state.counters[name] = 12;
  state.SetLabel("own label");
}
BENCHMARK(shadows)->Name("finite_fields")->UseManualTime()->Iterations(4000);

void not_finite(benchmark::State& state) {
  plain(state);
  state.counters["nan"] = std::numeric_limits<double>::quiet_NaN();
  state.counters["inf"] = std::numeric_limits<double>::infinity();
  state.counters["minus_inf"] = -std::numeric_limits<double>::infinity();
  state.counters["finite"] = -1.5;
}
BENCHMARK(not_finite);

void fault_error(benchmark::State& state) { state.SkipWithError("no input file"); }
void fault_crash(benchmark::State&) { std::raise(SIGSEGV); }
void fault_exit(benchmark::State&) { std::exit(0); }
BENCHMARK(fault_error);
BENCHMARK(fault_crash);
BENCHMARK(fault_exit);

[[maybe_unused]] const bool scripted_benchmarks = [] {
  std::size_t number = 0;
  for (const std::string& name : scripted_names()) {
    benchmark::RegisterBenchmark(name.c_str(), [number](benchmark::State& state) {
      announce(number);
      plain(state);
      state.counters["number"] = static_cast<double>(number);
    });
    ++number;
  }
  return true;
}();

}  // namespace
