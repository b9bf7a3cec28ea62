#pragma once

#include <filesystem>

#include "profilers/locks/lock_totals.hpp"
#include "results/case_record.hpp"

namespace caseprof::profilers {

// Writes locks.txt, and gives the summary its headline and its table. The summary has its notices already.
void write_lock_report(const std::filesystem::path& case_folder, const profile::Profile& profile,
                       const LongestWaits& longest, const std::vector<std::string>& deadlocks,
                       results::ProfileSummary& summary);

}  // namespace caseprof::profilers
