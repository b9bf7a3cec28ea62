#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "results/drafts.hpp"
#include "results/stored_case.hpp"

// A case's small rounds in one file, with a line of JSON for each. As a folder, a round takes four blocks of
// the disk.
namespace caseprof::results {

inline constexpr std::string_view packed_rounds_file = "rounds.jsonl.gz";

struct PackedRound {
  std::filesystem::path file;
  std::string number;
  CaseRecord record;
  std::map<std::string, std::string> files;  // but for case.json

  profile::Profile read_profile(const ProfileSummary& summary) const;
};

// Takes those of the rounds that passed, are small and have no sections. Their folders, which are relative to
// the case's, go into `bin`. If the file cannot be written, they stay.
void pack_rounds(const std::filesystem::path& case_folder, std::span<const StoredCase* const> rounds,
                 CaseDraft bin);

// None if the case has no such file. Throws, naming it, if it cannot be read.
std::vector<PackedRound> read_packed_rounds(const std::filesystem::path& case_folder);

}  // namespace caseprof::results
