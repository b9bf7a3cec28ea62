#pragma once

#include <string>

#include "suites/suite.hpp"

namespace caseprof::suites {

// For a process that was to measure `selected`, of whose name the program has `namesakes` in all. Its
// `result_file` is criterion's folder of results. Takes the debugging lines out of the output.
Verdict judge_criterion_run(const Case& selected, int namesakes, const Attempt& attempt);

}  // namespace caseprof::suites
