#pragma once

// Google Benchmark's part of a program: that of with_benchmarks.cpp, or none.
void read_benchmark_flags(int& argc, char** argv);
void run_benchmarks(int argc, char** argv);
