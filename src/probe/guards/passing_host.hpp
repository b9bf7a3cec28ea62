#pragma once

// For a library that is meant for the test program alone, and has nothing to give up when that restricts
// itself.
namespace caseprof::probe {

// Takes the library, and the variable that has this value, out of the process's environment.
void leave_environment(const char* value);

}  // namespace caseprof::probe
