#pragma once

#include <filesystem>
#include <vector>

#include "capture/capture.hpp"
#include "results/result_folder.hpp"

namespace caseprof::runner {

// Writes the sum of the rounds' profiles, sections and output into `draft`, to which their folders are
// relative. The record has the status of the first of the worst.
results::CaseRecord sum_rounds(const std::vector<const results::StoredCase*>& rounds,
                               const std::filesystem::path& draft, const results::ResultFolder& folder,
                               const capture::Choice& choice);

}  // namespace caseprof::runner
