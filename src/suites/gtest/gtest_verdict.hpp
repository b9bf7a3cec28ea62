#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "suites/suite.hpp"

// Verdicts on a GoogleTest process that exited, and was to run one test `repetitions` times.
namespace caseprof::suites {

// From its report or, if `main` has taken that away, from what it printed. Nothing if neither tells whether
// a test even started.
std::optional<Verdict> judge_gtest(const std::string& name, const Attempt& attempt, os::Exit exit,
                                   std::int64_t repetitions);

// For a process that was told to write no report. It passes only if its output confirms every repetition.
Verdict judge_gtest_repetitions(const std::string& name, const Attempt& attempt, os::Exit exit,
                                std::int64_t repetitions);

}  // namespace caseprof::suites
