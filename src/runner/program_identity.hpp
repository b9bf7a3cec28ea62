#pragma once

#include <string>
#include <vector>

namespace caseprof::runner {

// What tells the program of this command from others whose suite has the same name: the absolute path of its
// executable or build folder, and of any program or script that this is to start. Other arguments do not
// count, so that a rerun with other input replaces its results.
std::string program_of(const std::vector<std::string>& command, const std::string& suite);

}  // namespace caseprof::runner
