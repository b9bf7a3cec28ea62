#pragma once

#include <benchmark/benchmark.h>

#include <cstdio>

// The benchmarks of a program that also has the tests "Unit.Small" and "Unit.Twin". Each case leaves a line
// in the file "ran".
inline void note_run(const char* name) {
  if (std::FILE* file = std::fopen("ran", "a")) {
    std::fprintf(file, "%s\n", name);
    std::fclose(file);
  }
}

inline void register_benchmarks() {
  for (const char* name : {"Loop", "Unit.Twin"}) {
    benchmark::RegisterBenchmark(name, [name](benchmark::State& state) {
      if (state.max_iterations == 1) note_run(name[0] == 'L' ? "benchmark Loop" : "benchmark Unit.Twin");
      for ([[maybe_unused]] auto turn : state) benchmark::ClobberMemory();
    });
  }
}
