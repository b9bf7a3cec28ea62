#pragma once

#include <memory>
#include <vector>

#include "suites/listed_test.hpp"
#include "suites/run_reader.hpp"

namespace caseprof::suites {

// Of a console report with durations. The tests run in this order, and their names all differ.
std::shared_ptr<RunReader> catch2_progress_reader(std::vector<ListedTest> tests, bool adds_report_to_output);

}  // namespace caseprof::suites
