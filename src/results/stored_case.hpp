#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/case_record.hpp"

// Reading case folders, which may come from anywhere.
namespace caseprof::results {

// In a case's folder.
inline constexpr std::string_view case_file = "case.json";
inline constexpr std::string_view output_file = "output.log";
// Both follow a profiler's name.
inline constexpr const char* profile_extension = ".pb.gz";
inline constexpr std::string_view source_extension = ".source.json";
inline constexpr std::string_view sections_folder = "sections";
inline constexpr std::string_view rounds_folder = "rounds";

struct StoredCase {
  std::filesystem::path folder;  // relative to the result folder
  CaseRecord record;
  std::vector<StoredCase> sections;
};

// A link to a folder is not one.
bool is_real_folder(const std::filesystem::path& path);
// Such as a link, which may lead out of the folder, or a pipe, which may never end.
bool is_irregular(const std::filesystem::path& file);
// Each is sorted.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);
std::vector<std::filesystem::path> case_folders_in(const std::filesystem::path& parent);
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

// Throws the bare reason if it cannot.
CaseRecord read_case(const std::filesystem::path& folder);
std::optional<CaseId> id_stored_in(const std::filesystem::path& folder);
// Nothing for a folder that caseprof did not put there, such as a user's copy of a case.
std::optional<CaseId> id_of_own_case(const std::filesystem::path& folder);
// The cases in root/parent with their sections, ordered by id. Each that cannot be read adds a problem.
std::vector<StoredCase> read_cases(const std::filesystem::path& root, const std::filesystem::path& parent,
                                   std::vector<std::string>& problems);

}  // namespace caseprof::results
