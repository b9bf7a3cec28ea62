#pragma once

#include <filesystem>

#include "report/early_details.hpp"
#include "results/result_folder.hpp"

namespace caseprof::report {

// Derives index.html from the case folders, and returns its path.
std::filesystem::path write_index(const results::ResultFolder& folder);
std::filesystem::path write_index_with(const results::ResultFolder& folder, EarlyDetails& early);

}  // namespace caseprof::report
