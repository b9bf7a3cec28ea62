#pragma once

#include <filesystem>

#include "compare/comparison.hpp"
#include "results/result_folder.hpp"

namespace caseprof::report {

inline constexpr std::string_view comparison_page_name = "compare.html";

// Writes compare.html, and returns its path. It is also the index of a folder that holds no run.
std::filesystem::path write_comparison_page(const compare::Comparison& comparison,
                                            const results::ResultFolder& folder);

}  // namespace caseprof::report
