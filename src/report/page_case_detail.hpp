#pragma once

#include <filesystem>

#include "report/page_json.hpp"
#include "results/result_folder.hpp"

namespace caseprof::report {

// What only a case's own view needs: its profiles, source lines, tables, output, rounds and files.
PageJson case_detail_json(const std::filesystem::path& root, const results::StoredCase& stored);

PageJson benchmark_row_json(const results::BenchmarkResult& row);

}  // namespace caseprof::report
