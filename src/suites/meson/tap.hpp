#pragma once

#include <string>

#include "suites/suite.hpp"

namespace caseprof::suites {

struct TapResult {
  Verdict verdict;
  bool is_error = false;  // and not a failure, which a test may be expected to have
};

// Of output in the Test Anything Protocol, as Meson reads it.
TapResult read_tap(const std::string& output);

}  // namespace caseprof::suites
