#pragma once

#include <sys/types.h>

#include <string>

namespace caseprof::capture {

// What a live process runs, as results name it: the absolute path of its executable or, for a common
// interpreter, of its script. Empty once it has gone.
std::string program_of(pid_t pid);

}  // namespace caseprof::capture
