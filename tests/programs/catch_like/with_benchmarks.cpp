#include "../frameworks/mixed.hpp"
#include "benchmarks.hpp"

void read_benchmark_flags(int& argc, char** argv) { benchmark::Initialize(&argc, argv); }

void run_benchmarks(int argc, char** argv) {
  register_benchmarks();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
