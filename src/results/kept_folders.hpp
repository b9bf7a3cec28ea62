#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "results/renewal.hpp"

// kept/<time>/ in an output folder is an output folder of its own, for results that must neither
// replace those in the usual place nor be lost.
namespace caseprof::results {

std::filesystem::path kept_folder_path(const ResultFolder& output, std::string started);
ResultFolder open_kept_folder(const ResultFolder& output, const std::string& started);
// Those that hold a case and are not being written.
std::vector<std::filesystem::path> kept_folders_of(const ResultFolder& output);

// A result folder within an output folder, and what has just been stored in it.
struct RenewedPlace {
  std::filesystem::path relative;
  std::vector<Renewal> renewals;
};

// Removes each kept folder that nobody writes to, once all its cases are superseded by a run that started
// later.
void remove_superseded_kept_folders(const ResultFolder& output, std::span<const RenewedPlace> places,
                                    const std::string& started);

// Whether there is a case in the result folder, or in one of a comparison's within it.
bool holds_cases(const std::filesystem::path& output);

inline constexpr std::string_view comparison_folder = "compare";
inline constexpr std::array<std::string_view, 2> side_folders{"compare/old", "compare/new"};

}  // namespace caseprof::results
