#pragma once

#include <memory>
#include <vector>

#include "suites/run_reader.hpp"

namespace caseprof::suites {

// Of the results that GoogleTest streams. The cases' names all differ.
std::shared_ptr<RunReader> gtest_stream_reader(const std::vector<const Case*>& cases);

}  // namespace caseprof::suites
