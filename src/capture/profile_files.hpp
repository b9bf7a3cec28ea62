#pragma once

#include <filesystem>
#include <string>

#include "capture/capture.hpp"

namespace caseprof::capture {

// Writes the profile into a case's folder in every chosen format, with its hot source lines. The summary gets
// the files, the metric, the total and the hottest function.
void store_profile(const std::filesystem::path& case_folder, profile::Profile profile,
                   const std::string& title, const Choice& choice, results::ProfileSummary& summary);

}  // namespace caseprof::capture
