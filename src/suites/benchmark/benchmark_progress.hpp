#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "suites/benchmark/benchmark_report.hpp"
#include "suites/run_reader.hpp"

namespace caseprof::suites {

using JudgeRows = std::function<Verdict(const Case&, const std::vector<BenchmarkRow>&)>;

// Of the JSON report, which is flushed after its heading and after each benchmark. They run in this order.
std::shared_ptr<RunReader> benchmark_progress_reader(std::vector<const Case*> cases, JudgeRows judge);

}  // namespace caseprof::suites
