#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "compare/comparison.hpp"
#include "compare/function_shares.hpp"

namespace caseprof::compare {

struct Measure {
  MetricKind kind;
  double value = 0;
  bool is_exact = false;  // counted, not timed or sampled
  FunctionShares shares;
  bool is_of_timed_loop = false;  // else a benchmark's set-up is in it, or in its functions' shares
  std::vector<double> repeats;    // of a count: what each execution gave
};

// What one round of a case cost.
struct Observation {
  results::Status status = results::Status::passed;
  std::string reason;
  bool is_per_iteration = false;
  std::vector<Measure> measures;      // the first is the case's cost; none unless it passed
  std::vector<std::string> warnings;  // about what can be compared
  std::string code;                   // as the record has it
  std::string counter;                // likewise
  results::Notices notices;           // of the recording

  const Measure* find(std::string_view name) const;
};

// Throws, naming the file, if a profile cannot be read.
Observation observe(const std::filesystem::path& case_folder, const results::CaseRecord& record,
                    Names& names);
using ReadProfile = std::function<profile::Profile(const results::ProfileSummary&)>;
Observation observe(const results::CaseRecord& record, const ReadProfile& read_profile, Names& names);
// A profile from elsewhere is one round, and its default metric the cost.
Observation observe(const profile::Profile& imported, Names& names);

}  // namespace caseprof::compare
