#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "results/case_record.hpp"
#include "results/run_record.hpp"

// case.json and run.json. Readers ignore unknown fields and give missing ones their defaults.
namespace caseprof::results {

inline constexpr int current_format = 1;

std::string write_case_json(const CaseRecord& record);

// Throws std::runtime_error, with the cause as a clause, if the text is not a case of a known format.
CaseRecord read_case_json(std::string_view text);

// The text with every field, known or not, but without the variables' values that an earlier release stored.
std::string copy_of_case_json(std::string_view text);

struct StoredRun {
  int format = current_format;
  RunRecord run;
  RunContext context;
  std::vector<SourceRun> merged_from;
  std::vector<std::string> warnings;
};

std::string write_run_json(const RunRecord& run, const RunContext& context);
std::string write_run_json(const MergedRuns& merged);

// Nothing if caseprof did not write the text. Of a newer format, only the number is read.
std::optional<StoredRun> read_run_json(std::string_view text);

}  // namespace caseprof::results
