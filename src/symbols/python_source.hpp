#pragma once

#include <string>
#include <vector>

namespace caseprof::symbols {

// The qualified names of the functions that a Python file defines, going by its indentation. Remembered.
const std::vector<std::string>& python_functions_in(const std::string& path);

}  // namespace caseprof::symbols
