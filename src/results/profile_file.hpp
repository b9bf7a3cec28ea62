#pragma once

#include <filesystem>
#include <functional>

#include "formats/readers.hpp"
#include "profile/profile.hpp"
#include "results/case_record.hpp"

namespace caseprof::results {

// In any format that caseprof reads; "-" is standard input. Errors and complaints name the file.
formats::Imported read_profile_file(const std::filesystem::path& file);

// What is wrong with a file of a case, as in "is missing"; empty if nothing is.
std::string flaw_of_stored_file(const std::filesystem::path& file);

// One profiler's, from a case's folder.
profile::Profile read_stored_profile(const std::filesystem::path& case_folder, const ProfileSummary& summary);
// Likewise, with the summary that the folder has.
profile::Profile read_stored_profile(const std::filesystem::path& case_folder, const std::string& profiler);
// From wherever `read_bytes` gets it. Errors name that `place`.
profile::Profile read_stored_profile(const std::string& place, const ProfileSummary& summary,
                                     const std::function<std::string()>& read_bytes);
// Gives a profile that was read from its file the meanings that its summary has kept.
void restore_meanings(profile::Profile& profile, const ProfileSummary& summary);

}  // namespace caseprof::results
