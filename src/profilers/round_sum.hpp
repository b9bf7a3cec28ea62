#pragma once

#include <filesystem>
#include <vector>

#include "profile/profile.hpp"
#include "results/case_record.hpp"

namespace caseprof::profilers {

// What one profiler found in the rounds of a case.
struct RoundSum {
  struct Round {
    std::filesystem::path folder;
    const results::ProfileSummary* summary = nullptr;
  };

  std::vector<Round> rounds;                  // in which it wrote files; at least one
  const profile::Profile* profile = nullptr;  // the sum of their stacks, if they have any
  std::filesystem::path folder;               // for the files of the sum
};

}  // namespace caseprof::profilers
