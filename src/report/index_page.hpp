#pragma once

#include <filesystem>

#include "results/result_folder.hpp"

namespace caseprof::report {

// Derives index.html from the case folders, and returns its path.
std::filesystem::path write_index(const results::ResultFolder& folder);

}  // namespace caseprof::report
