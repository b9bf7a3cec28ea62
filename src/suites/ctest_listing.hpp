#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "suites/suite.hpp"

namespace caseprof::suites {

struct CtestTest {
  std::string name;
  os::Command command;               // without arguments if CTest did not find the executable
  std::optional<std::string> fault;  // a property that keeps it from ever starting
  Constraints constraints;
  bool is_disabled = false;
  bool will_fail = false;
  std::optional<int> skip_code;
  std::vector<std::string> pass_patterns;
  std::vector<std::string> fail_patterns;
  std::vector<std::string> skip_patterns;
  std::vector<std::string> required_files;
  std::vector<std::string> ignored_properties;  // those that could change the verdict
};

// From what `ctest --show-only=json-v1` printed, messages included. Nothing if there is no list in it.
std::optional<std::vector<CtestTest>> read_ctest_listing(std::string_view output);

}  // namespace caseprof::suites
