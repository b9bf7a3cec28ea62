#pragma once

#include <string>

#include "os/command.hpp"
#include "symbols/object_file.hpp"

namespace caseprof::record::python {

// Whether the program is a Python, or it, its arguments or its scripts mention one.
bool may_run_python(const os::Command& command);

// Why the stacks through this interpreter have no Python frames, as a sentence; empty if it only starts one.
std::string why_unread(const symbols::ObjectFile& interpreter);

}  // namespace caseprof::record::python
