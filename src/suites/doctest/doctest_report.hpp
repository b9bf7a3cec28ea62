#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "suites/listed_test.hpp"

// doctest's XML.
namespace caseprof::suites {

struct DoctestListing {
  std::vector<ListedTest> tests;
  std::size_t first = 1;  // the number that doctest gives the first of them
  bool has_range = false;
};

// Nothing for text that is cut short or of another kind. Other reporters' text may surround the list.
std::optional<DoctestListing> read_doctest_listing(const std::string& text);

// Of one TestCase element, or of its opening tag alone.
struct DoctestElement {
  ListedTest test;
  std::string messages;
  std::optional<Verdict> verdict;  // none if the element does not tell
  bool has_crashed = false;
};
DoctestElement read_doctest_element(const std::string& text);

// Also adds the report's messages to the case's output.
Verdict judge_doctest_report(const ListedTest& selected, const Attempt& attempt, os::Exit exit);

}  // namespace caseprof::suites
