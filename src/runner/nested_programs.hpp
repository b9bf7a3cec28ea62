#pragma once

#include "runner/selection.hpp"

namespace caseprof::runner {

// For the listing of one runner of other programs. Puts their own cases, as suites of their own, in place of
// each case that runs a whole program of a known framework.
void open_programs(Selection& listing, const suites::RunCommand& run);

}  // namespace caseprof::runner
