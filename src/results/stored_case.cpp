#include "results/stored_case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/error.hpp"
#include "os/files.hpp"
#include "os/parallel.hpp"
#include "results/folder_name.hpp"
#include "results/json.hpp"

namespace caseprof::results {

namespace fs = std::filesystem;

bool is_real_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(fs::symlink_status(path, ignored));
}

bool is_irregular(const fs::path& file) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(file, ignored);
  return fs::exists(status) && !fs::is_regular_file(status);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries(fs::directory_iterator(folder, error), fs::directory_iterator{});
  if (error && error != std::errc::no_such_file_or_directory) {
    throw os::system_error("cannot list " + folder.string(), error.value());
  }
  std::ranges::sort(entries);
  return entries;
}

std::vector<fs::path> case_folders_in(const fs::path& parent) {
  if (!is_real_folder(parent)) return {};
  std::vector<fs::path> folders = entries_of(parent);
  std::erase_if(folders, [](const fs::path& path) { return !is_real_folder(path); });
  return folders;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files = entries_of(folder);
  std::erase_if(files, is_real_folder);
  return files;
}

CaseRecord read_case(const fs::path& folder) {
  if (is_irregular(folder / case_file)) throw std::runtime_error("it is a link, or not a regular file");
  const auto text = os::try_read_file(folder / case_file);
  if (!text) throw std::runtime_error(os::describe_errno(errno));
  return read_case_json(*text);
}

std::optional<CaseId> id_stored_in(const fs::path& folder) {
  try {
    return read_case(folder).id;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::optional<CaseId> id_of_own_case(const fs::path& folder) {
  auto id = id_stored_in(folder);
  if (id && folder.filename() != folder_name(*id) && folder.filename() != hashed_folder_name(*id)) id.reset();
  return id;
}

std::vector<StoredCase> read_cases(const fs::path& root, const fs::path& parent,
                                   std::vector<std::string>& problems) {
  const std::vector<fs::path> paths = case_folders_in(root / parent);
  std::vector<StoredCase> cases(paths.size());
  std::vector<std::vector<std::string>> problems_by_case(paths.size());
  constexpr std::size_t worth_a_thread = 16;
  os::in_parallel(paths.size(), worth_a_thread, [&](std::size_t index) {
    const fs::path folder = parent / paths[index].filename();
    std::vector<std::string>& found = problems_by_case[index];
    try {
      CaseRecord record = read_case(paths[index]);
      std::vector<StoredCase> sections = read_cases(root, folder / sections_folder, found);
      cases[index] = {folder, std::move(record), std::move(sections)};
    } catch (const std::runtime_error& error) {
      found.push_back(fmt::format("Cannot read {}: {}.", (folder / case_file).string(), error.what()));
    }
  });
  for (auto& found : problems_by_case) std::ranges::move(found, std::back_inserter(problems));
  std::erase_if(cases, [](const StoredCase& stored) { return stored.folder.empty(); });
  std::ranges::sort(cases, {},
                    [](const StoredCase& stored) { return std::tie(stored.record.id, stored.folder); });
  return cases;
}

}  // namespace caseprof::results
