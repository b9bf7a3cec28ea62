#pragma once

#include <memory>

#include "suites/framework.hpp"

namespace caseprof::suites {

struct Mixture {
  const Framework* tests = nullptr;
  bool lists_tests = true;
  bool lists_benchmarks = true;
  bool is_mainly_tests = true;  // which framework's error to show if neither gives a list
};

// A program that holds tests and Google Benchmark. Each process runs one case of one, and none of the other.
std::unique_ptr<Suite> open_mixed_program(Invocation invocation, Mixture mixture);

}  // namespace caseprof::suites
