#pragma once

#include <memory>

#include "suites/framework.hpp"

namespace caseprof::suites {

extern const Framework benchmark_framework;

// A program that holds tests and Google Benchmark. Each process runs one case of one, and none of the other.
std::unique_ptr<Suite> open_mixed_program(Invocation invocation, Mixture mixture);

}  // namespace caseprof::suites
