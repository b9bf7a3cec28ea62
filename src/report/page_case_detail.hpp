#pragma once

#include <filesystem>

#include "report/page.hpp"
#include "report/page_json.hpp"
#include "results/result_folder.hpp"

namespace caseprof::report {

// What only a case's own view needs: its profiles, source lines, tables, output and files.
PagePart case_detail(const std::filesystem::path& root, const results::StoredCase& stored,
                     const std::vector<std::string>& problems);

PageJson benchmark_row_json(const results::BenchmarkResult& row);

}  // namespace caseprof::report
