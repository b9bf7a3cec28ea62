#pragma once

#include <memory>
#include <string>
#include <vector>

#include "os/command.hpp"
#include "symbols/object_file.hpp"

namespace caseprof::runner {

// What tells the program of this command from others whose suite has the same name: the absolute path of its
// executable or build folder, and of any program or script that this is to start. Other arguments do not
// count, so that a rerun with other input replaces its results.
std::string program_of(const std::vector<std::string>& command, const std::string& suite);

// Stands for the content of the scripts that the command names, which no mapping of its processes shows.
std::string scripts_in(const os::Command& command);

// Stands for these executables and libraries, and for `scripts_in`. Empty if there are none, or if one
// is Python, whose modules are not among them.
std::string code_identity(const std::vector<std::shared_ptr<const symbols::ObjectFile>>& files,
                          const std::string& scripts);

}  // namespace caseprof::runner
