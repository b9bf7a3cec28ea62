#pragma once

#include <string>
#include <vector>

#include "suites/invocation.hpp"
#include "suites/suite.hpp"

namespace caseprof::suites {

inline constexpr const char* no_benchmark_flag = "--benchmark_filter=^caseprof_matches_no_benchmark$";

// The names that a Google Benchmark program lists, without whatever else it prints.
std::vector<std::string> list_benchmarks(const Invocation& invocation, const RunCommand& run);

}  // namespace caseprof::suites
