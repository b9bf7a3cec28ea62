#pragma once

#include <string>

#include "analysis/overview.hpp"

namespace caseprof::report {

// The slowest cases and the largest costs, for the terminal. Empty if they are not worth showing.
std::string overview_text(const analysis::Overview& overview, bool shows_suites);

// What would explain more of the time; empty if nothing would.
std::string overview_advice(const analysis::Overview& overview);

}  // namespace caseprof::report
