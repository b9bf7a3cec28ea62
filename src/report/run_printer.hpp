#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "results/result_folder.hpp"

namespace caseprof::report {

// What `caseprof run` shows in the terminal. Safe to call from several threads.
class RunPrinter {
 public:
  RunPrinter(std::filesystem::path result_folder, std::size_t case_count);

  void case_started(const results::CaseId& id);
  void case_finished(const results::StoredCase& stored);
  void warn(std::string_view text);
  // The totals, and last the page to open.
  void finish(const std::filesystem::path& index_page);
};

}  // namespace caseprof::report
