#pragma once

#include <memory>
#include <vector>

#include "suites/listed_test.hpp"
#include "suites/run_reader.hpp"

namespace caseprof::suites {

// Of the XML report. Tests of one name and place run in this order.
std::shared_ptr<RunReader> doctest_progress_reader(const std::vector<ListedTest>& tests);

}  // namespace caseprof::suites
