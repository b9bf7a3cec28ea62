#pragma once

#include <memory>
#include <string>
#include <vector>

#include "suites/boost/boost_tree.hpp"
#include "suites/run_reader.hpp"

// Boost.Test's log, in the form for people.
namespace caseprof::suites {

Verdict boost_failure_in(const std::string& output, const std::string& name);

// Of a log at the level `test_suite`. Unless `is_verbose`, only its errors are added to the output.
std::shared_ptr<RunReader> boost_log_reader(const std::vector<BoostTree::Test>& tests, bool is_verbose);

}  // namespace caseprof::suites
