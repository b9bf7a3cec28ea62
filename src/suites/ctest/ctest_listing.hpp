#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "suites/ctest/ctest_resources.hpp"
#include "suites/suite.hpp"

namespace caseprof::suites {

struct CtestTest {
  std::string name;
  os::Command command;               // without arguments if CTest did not find the executable
  std::optional<std::string> fault;  // a property that keeps it from ever starting
  Constraints constraints;
  double cost = 0;
  bool is_available = true;  // in the chosen configuration
  bool is_disabled = false;
  bool will_fail = false;
  std::optional<int> skip_code;
  std::vector<std::string> pass_patterns;
  std::vector<std::string> fail_patterns;
  std::vector<std::string> skip_patterns;
  std::vector<std::string> required_files;
  std::vector<std::string> timeout_patterns;  // once one is in the output, `timeout_after_match` starts
  std::chrono::nanoseconds timeout_after_match{};
  ResourceGroups resource_groups;
  std::string generated_resource_file;
  std::optional<std::string> configuration;
};

using CmakeVersion = std::pair<int, int>;

// From what `ctest --show-only=json-v1` printed, messages included. Nothing if there is no list in it.
// The version is asked for only where it matters.
std::optional<std::vector<CtestTest>> read_ctest_listing(std::string_view output,
                                                         const std::function<CmakeVersion()>& version);

// That list leaves out the tests that lack the chosen configuration, which `ctest` counts as failed. This
// adds them from what a plain `ctest --show-only` printed.
std::vector<CtestTest> with_unavailable_tests(std::vector<CtestTest> tests, const std::string& plain_output);

}  // namespace caseprof::suites
