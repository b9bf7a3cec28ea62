#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "results/case_record.hpp"

namespace caseprof::compare {

// The most that some cases may cost, for one run of a test or one iteration of a benchmark.
struct Budget {
  std::string origin;                              // for messages: "caseprof.toml:3"
  std::string pattern;                             // as the user wrote it
  std::function<bool(const std::string&)> covers;  // a case's name
  std::string title;                               // the key in the file
  std::string profiler;                            // that measures it
  std::string metric;                              // or figure; empty for the case's own cost
  std::string function;                            // if the limit is on its self cost alone
  double limit = 0;
};

// Fails a case that passed but is over a budget, or that has no measurement to check one against.
void check_budgets(std::span<const Budget> budgets, const std::filesystem::path& case_folder,
                   results::CaseRecord& record);

}  // namespace caseprof::compare
