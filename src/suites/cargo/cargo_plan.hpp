#pragma once

#include <string>
#include <vector>

#include "suites/invocation.hpp"
#include "suites/suite.hpp"

namespace caseprof::suites {

// An executable, as cargo would run it.
struct CargoRun {
  std::string target;
  std::string kind;  // "lib", "bin", "test", "bench" or "example"
  std::filesystem::path manifest;
  std::string source;  // the target's main file
  os::Command command;
};

struct CargoPlan {
  std::vector<CargoRun> runs;
  std::size_t doctests = 0;
};

// Has cargo build, and then tell what it would start instead of starting it. The invocation's "program" is
// the word `test` or `bench`.
CargoPlan build_with_cargo(const Invocation& invocation, const RunCommand& run);

}  // namespace caseprof::suites
