#pragma once

#include <string>

#include "compare/comparison.hpp"
#include "report/terminal.hpp"

namespace caseprof::report {

// Without the warnings, which belong on another stream.
std::string comparison_for_terminal(const compare::Comparison& comparison, const Terminal& terminal);

// For a comment on a pull request, and short enough for one.
std::string comparison_as_markdown(const compare::Comparison& comparison);

}  // namespace caseprof::report
