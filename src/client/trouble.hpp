#pragma once

#include <string_view>

#include "caseprof/caseprof.h"

// Telling the program, or its user, that something went wrong.
namespace caseprof::client {

// Sets this thread's last error to "caseprof: <context><problem>", and returns the status.
caseprof_status fail(caseprof_status status, std::string_view problem, std::string_view context = {});

// Fails if strict. Otherwise prints the problem, once per process, and lets the program go on unprofiled.
caseprof_status trouble(bool strict, std::string_view problem);

}  // namespace caseprof::client
