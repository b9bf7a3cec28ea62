#pragma once

#include <filesystem>
#include <vector>

#include "revisions/measured_commit.hpp"

// A history's folder has one file for each commit of each series, so two folders merge by copying.
namespace caseprof::revisions {

// Creates the folder if need be. Throws if it holds something else, or a file that cannot be read.
std::vector<MeasuredCommit> open_history(const std::filesystem::path& folder);

void store_in_history(const std::filesystem::path& folder, const MeasuredCommit& measured);

}  // namespace caseprof::revisions
