#pragma once

#include <filesystem>

#include "suites/ctest/ctest_listing.hpp"

namespace caseprof::suites {

// What CTest would say of a test that ended by itself.
Verdict judge_ctest(const CtestTest& test, const std::filesystem::path& output_file, os::Exit exit);

// Whether the output so far has a match of its TIMEOUT_AFTER_MATCH.
bool has_timeout_match(const CtestTest& test, const std::filesystem::path& output_file);

}  // namespace caseprof::suites
