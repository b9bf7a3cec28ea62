#include "benchmarks.hpp"

void read_benchmark_flags(int& /*argc*/, char** /*argv*/) {}
void run_benchmarks(int /*argc*/, char** /*argv*/) {}
