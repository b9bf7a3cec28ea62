#pragma once

#include <cstdint>
#include <string>

#include "suites/suite.hpp"

// Verdicts on a GoogleTest process that exited, and was to run one test `repetitions` times.
namespace caseprof::suites {

Verdict judge_gtest_report(const std::string& name, const Attempt& attempt, os::Exit exit,
                           std::int64_t repetitions);

// For a process that wrote no report. It passes only if its output confirms every repetition.
Verdict judge_gtest_output(const std::string& name, const Attempt& attempt, os::Exit exit,
                           std::int64_t repetitions);

}  // namespace caseprof::suites
