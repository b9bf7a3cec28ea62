#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "suites/suite.hpp"

// What Catch2 and doctest share.
namespace caseprof::suites {

struct ListedTest {
  std::string name;
  std::string location;  // "file:line"
  std::string tags;      // Catch2's, as "[a][b]"; doctest's test suite
};

// For each of `some`, its index in `all`. What `all` lacks is added to it.
std::vector<std::size_t> find_tests(const std::vector<ListedTest>& some, std::vector<ListedTest>& all);
// Numbered among all of a program's tests, so that no filter changes a duplicate's identity.
std::vector<Case> number_tests(const std::string& suite, const std::vector<ListedTest>& all);

// Without white space at either end.
std::string trimmed(std::string_view text);
// Likewise, and in small letters, as their filters compare it.
std::string folded_name(std::string_view name);

}  // namespace caseprof::suites
