#pragma once

#include <filesystem>
#include <string>

#include "profile/profile.hpp"

namespace caseprof::capture {

// Copies the profile's costliest source lines and their neighbours to STEM.source.json in a case's folder, as
// the source may be gone when the report is read. Writes nothing if none of them is at hand.
void store_hot_source(const std::filesystem::path& case_folder, const std::string& stem,
                      const profile::Profile& profile, const profile::Profile& own);

}  // namespace caseprof::capture
