#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "results/case_record.hpp"

namespace caseprof::capture {

// What a program that starts caseprof for one case, such as a test runner's plugin, knows better.
struct Caller {
  std::optional<std::string> name;
  std::optional<std::string> suite;
  std::optional<std::filesystem::path> verdict_file;
  std::optional<std::filesystem::path> pid_file;

  bool is_for_one_case() const { return name || verdict_file || pid_file; }
  // The id under which the case is stored.
  results::CaseId identify(results::CaseId own) const;
  // Once the case has ended and `record` has its status and signal. A crash outranks the verdict file, and
  // a file that holds no status fails the case.
  void apply_verdict(results::CaseRecord& record) const;
};

}  // namespace caseprof::capture
