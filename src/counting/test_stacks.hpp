#pragma once

#include "counting/counted_stacks.hpp"

namespace caseprof::counting {

// Drops the costs of the program's start-up and of the framework's own work, whose reports hold times and so
// never repeat. False, with nothing dropped, if the stacks do not show where the test begins.
// `is_marked`: they are of the test's stretch alone.
bool keep_only_test(NamedCosts& named, bool is_marked);

}  // namespace caseprof::counting
