#include "results/kept_folders.hpp"

#include <algorithm>

#include "os/error.hpp"
#include "os/guarded_paths.hpp"

namespace caseprof::results {
namespace {

constexpr std::string_view kept_folder = "kept";
constexpr std::array<std::string_view, 3> places_of_cases{"", side_folders[0], side_folders[1]};

// Not a user's own folder there, nor a link to one.
bool is_idle_and_ours(const std::filesystem::path& kept) {
  return is_real_folder(kept / drafts_folder) && !has_live_writer(kept);
}

bool is_superseded(const std::filesystem::path& kept, std::span<const RenewedPlace> places,
                   const std::string& started) {
  return std::ranges::all_of(places_of_cases, [&](std::string_view relative) {
    const auto place = std::ranges::find(places, std::filesystem::path(relative), &RenewedPlace::relative);
    if (place == places.end()) return case_folders_in(kept / relative / cases_folder).empty();
    std::vector<std::string> problems;
    const std::vector<StoredCase> cases = read_cases(kept / relative, cases_folder, problems);
    return problems.empty() && std::ranges::all_of(cases, [&](const StoredCase& earlier) {
             return earlier.record.finished < started &&
                    std::ranges::any_of(place->renewals, [&](const Renewal& renewal) {
                      return renewal.supersedes(earlier.record);
                    });
           });
  });
}

}  // namespace

bool holds_cases(const std::filesystem::path& output) {
  return std::ranges::any_of(places_of_cases, [&](std::string_view relative) {
    return !case_folders_in(output / relative / cases_folder).empty();
  });
}

std::filesystem::path kept_folder_path(const ResultFolder& output, std::string started) {
  std::ranges::replace(started, ':', '-');  // which Windows does not allow
  return output.path() / kept_folder / started;
}

ResultFolder open_kept_folder(const ResultFolder& output, const std::string& started) {
  const std::filesystem::path path = kept_folder_path(output, started);
  const FolderLock removing(output.path() / drafts_folder);
  if (std::filesystem::is_symlink(path.parent_path()))
    throw os::Error("cannot use " + path.parent_path().string() + ": it is a link, not a folder. Remove it.");
  return ResultFolder::open_for_writing(path);
}

std::vector<std::filesystem::path> kept_folders_of(const ResultFolder& output) {
  std::vector<std::filesystem::path> folders = case_folders_in(output.path() / kept_folder);
  std::erase_if(folders, [](const auto& kept) { return !holds_cases(kept) || has_live_writer(kept); });
  return folders;
}

void remove_superseded_kept_folders(const ResultFolder& output, std::span<const RenewedPlace> places,
                                    const std::string& started) {
  const std::filesystem::path parent = output.path() / kept_folder;
  if (!is_real_folder(parent)) return;
  const CaseDraft bin = output.draft();
  const FolderLock removing(output.path() / drafts_folder);
  for (const std::filesystem::path& kept : case_folders_in(parent)) {
    if (is_idle_and_ours(kept) && is_superseded(kept, places, started))
      os::guarded_rename(kept, bin.path() / kept.filename());
  }
  ::rmdir(parent.c_str());
}

}  // namespace caseprof::results
