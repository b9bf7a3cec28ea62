#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include "suites/listed_test.hpp"

// doctest's XML.
namespace caseprof::suites {

struct DoctestListing {
  std::vector<ListedTest> tests;
  std::size_t first = 1;  // the number that doctest gives the first of them
  bool has_range = false;
};

// Nothing for a file that is missing, cut short or of another kind.
std::optional<DoctestListing> read_doctest_listing(const std::filesystem::path& path);

// Also adds the report's messages to the case's output.
Verdict judge_doctest_report(const ListedTest& selected, const Attempt& attempt, os::Exit exit);

}  // namespace caseprof::suites
